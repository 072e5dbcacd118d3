#!/bin/sh
# Hands the event to the installed program, unless the settings call it already.
root=$PWD
while [ -n "$root" ] && [ ! -e "$root/.git" ]; do root=${root%/*}; done
grep -qs tideover-hook "${CODEX_HOME:-$HOME/.codex}/hooks.json" \
    "${root:-$PWD}/.codex/hooks.json" && exit 0
hook="${TIDEOVER_HOME:-$HOME/.tideover}/bin/tideover-hook"
[ -x "$hook" ] && exec "$hook" codex
if grep -q '"hook_event_name": *"SessionStart"'; then
    echo '{"systemMessage":"Tideover remembers nothing until its program is installed. In its source folder, run: python install.py --program-only"}'
fi
