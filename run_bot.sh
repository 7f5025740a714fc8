#!/usr/bin/env bash
# Runs `microrts-bot play ARGS` from a virtual environment, which it makes when there is none.
# PYTHON names the interpreter to make it with.
set -euo pipefail

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd -P)
venv=$root/.venv
stamp=$venv/installed-from
source "$root/tools/python.sh"

# A moved checkout needs a new install too, because an editable one holds its path.
fingerprint() {
    echo "$root"
    cksum <"$root/pyproject.toml"
}

is_installed() {
    [[ -x $venv/bin/python && -f $stamp && $(<"$stamp") == "$(fingerprint)" ]]
}

install() {
    echo "Installing microrts-bot and its dependencies into $venv ..." >&2
    make_venv "$venv"
    pip_install "$venv" -e "$root"
    fingerprint >"$stamp"
}

is_installed || install
exec "$venv/bin/python" -P -m bot play "$@"
