#!/usr/bin/env bash
# Runs tox, which it installs into .venv-tests when it is not there. Arguments go to tox.
set -euo pipefail

cd -- "$(dirname -- "${BASH_SOURCE[0]}")"
source tools/python.sh

if ! .venv-tests/bin/python -I -m tox --version >/dev/null 2>&1; then
    make_venv .venv-tests
    pip_install .venv-tests 'tox>=4.71'
fi
exec .venv-tests/bin/python -I -m tox "$@"
