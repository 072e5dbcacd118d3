#!/bin/sh
# Hands the event to the installed program, unless the settings call it already.
grep -qs tideover-hook "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json" \
    "$CLAUDE_PROJECT_DIR/.claude/settings.local.json" && exit 0
hook="${TIDEOVER_HOME:-$HOME/.tideover}/bin/tideover-hook"
[ -x "$hook" ] && exec "$hook" claude
if grep -q '"hook_event_name": *"SessionStart"'; then
    echo '{"systemMessage":"Tideover remembers nothing until its program is installed. In its source folder, run: python install.py --program-only"}'
fi
