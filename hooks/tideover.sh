#!/bin/sh
# The `tideover` command. MCP clients start it with an environment of their own.
python=@PYTHON@
[ -n "$TIDEOVER_HOME" ] || export TIDEOVER_HOME=@HOME@
[ -x "$python" ] && exec "$python" -E -P -m tideover "$@"
echo "Tideover's Python, $python, is gone." >&2
echo "In Tideover's source folder, run: python install.py doctor --fix" >&2
exit 1
