# Sourced by run_bot.sh and run_tests.sh. PYTHON names the interpreter for new environments.

fail() {
    echo "error: $*" >&2
    exit 1
}

is_recent() {
    "$1" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

find_python() {
    local preferred each
    preferred=$(<"$(dirname -- "${BASH_SOURCE[0]}")/../.python-version")
    local candidates=("python$preferred" python3 python3.15 python3.13 python3.12 python3.11 python)
    [[ -z ${PYTHON:-} ]] || candidates=("$PYTHON")
    for each in "${candidates[@]}"; do
        if is_recent "$each"; then
            echo "$each"
            return
        fi
    done
    fail "Python 3.11 or later is needed; install it, or name it with PYTHON=/path/to/python"
}

make_venv() {
    local python no_venv="cannot set up $1; on Debian and Ubuntu, install python3-venv"
    if ! is_recent "$1/bin/python"; then
        python=$(find_python)
        "$python" -I -m venv --clear "$1" >&2 || fail "$no_venv"
    fi
    "$1/bin/python" -I -m pip --version >/dev/null 2>&1 ||
        "$1/bin/python" -I -m ensurepip >&2 || fail "$no_venv"
}

pip_install() {
    "$1/bin/python" -I -m pip install --quiet --disable-pip-version-check "${@:2}" >&2 ||
        fail "pip could not install the dependencies; check the network, then run this again"
}
