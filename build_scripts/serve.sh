#!/usr/bin/env bash
# Set up in .venv and serve the page. Arguments go to `glyphspot serve`.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

(cd "$root" && python3 -m build_scripts.prerequisites)
[ -x "$root/.venv/bin/python" ] || python3 -m venv "$root/.venv"
echo "Building glyphspot. The first time takes a minute or two."
"$root/.venv/bin/pip" install --quiet --disable-pip-version-check --editable "$root"
exec "$root/.venv/bin/glyphspot" serve "$@"
