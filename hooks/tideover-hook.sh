#!/bin/sh
# The installer fills in the interpreter here, so that no harness's settings have to name it.
python=@PYTHON@
[ -x "$python" ] && exec "$python" -I -S "$0.py" "$@"
grep -q '"hook_event_name": *"SessionStart"' &&
    echo '{"systemMessage":"Tideover has stopped, because its Python is gone. In its source folder, run: python install.py doctor --fix"}'
