#!/bin/sh
# Hands the event to the installed program, unless the project's settings call it already.
# The caller answers {} when this fails.
grep -qs tideover-hook "$GEMINI_PROJECT_DIR/.gemini/settings.json" && exit 1
if [ "$1" = before-model ]; then
    # Before 0.42, an answer to BeforeModel replaced the whole conversation.
    program=$(readlink -f "$(command -v gemini)")
    grep -Eqs '^  "version": "0\.([0-3]?[0-9]|4[01])\.' "${program%/*}/../package.json" && exit 1
fi
hook="${TIDEOVER_HOME:-$HOME/.tideover}/bin/tideover-hook"
[ -x "$hook" ] && exec "$hook" gemini
grep -q '"hook_event_name": *"BeforeAgent"' &&
    echo '{"systemMessage":"Tideover remembers nothing until its program is installed. In its source folder, run: python install.py --program-only"}'
