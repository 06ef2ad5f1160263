#!/usr/bin/env bash
# The `prepack` script. It needs no C compiler, so it uses its own virtual environment.
set -euo pipefail
cd "$(dirname "$0")/../.."
exec >&2 # Callers parse the stdout of `npm pack` as the tarball's name.

[ -x build/pack/bin/pip ] || python3 -m venv build/pack
build/pack/bin/pip install --quiet --disable-pip-version-check "brotli>=1.2" "platformdirs>=4.16"
PYTHONPATH=server build/pack/bin/python -m build_scripts.npm
