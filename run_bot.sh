#!/usr/bin/env bash
# Runs `microrts-bot play ARGS` from a virtual environment, which it makes when there is none.
# PYTHON names the interpreter to make it with.
set -euo pipefail

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd -P)
venv=$root/.venv
stamp=$venv/installed-from

fail() {
    echo "error: $*" >&2
    exit 1
}

is_recent() {
    "$1" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

find_python() {
    local candidates=(python3 python3.14 python3.13 python3.12 python3.11 python) each
    [[ -z ${PYTHON:-} ]] || candidates=("$PYTHON")
    for each in "${candidates[@]}"; do
        if is_recent "$each"; then
            echo "$each"
            return
        fi
    done
    fail "Python 3.11 or later is needed; install it, or name it with PYTHON=/path/to/python"
}

# A moved checkout needs a new install too, because an editable one holds its path.
fingerprint() {
    echo "$root"
    cksum <"$root/pyproject.toml"
}

is_installed() {
    [[ -x $venv/bin/python && -f $stamp && $(<"$stamp") == "$(fingerprint)" ]]
}

install() {
    local python no_venv="cannot set up $venv; on Debian and Ubuntu, install python3-venv"
    echo "Installing microrts-bot and its dependencies into $venv ..." >&2
    if ! is_recent "$venv/bin/python"; then
        python=$(find_python)
        "$python" -I -m venv --clear "$venv" >&2 || fail "$no_venv"
    fi
    "$venv/bin/python" -I -m pip --version >/dev/null 2>&1 ||
        "$venv/bin/python" -I -m ensurepip >&2 || fail "$no_venv"
    "$venv/bin/python" -I -m pip install --quiet --disable-pip-version-check -e "$root" >&2 ||
        fail "pip could not install the dependencies; check the network, then run this again"
    fingerprint >"$stamp"
}

is_installed || install
exec "$venv/bin/python" -P -m bot play "$@"
