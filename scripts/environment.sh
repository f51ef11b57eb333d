# Sourced by the other scripts. `prepare runtime` or `prepare dev` makes .venv match the lock file
# and puts it on the PATH. It speaks only on standard error, and only when it has work to do.

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
venv=$root/.venv

find_python() {
    for python in python3 python3.14 python3.13 python3.12 python3.11 python; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
    done
    echo "Wakelog needs Python 3.11 or newer, and none is on the PATH." >&2
    exit 1
}

install_packages() {
    cd "$root"
    # A virtual environment stops working when its folder moves or its Python is removed.
    if ! "$venv/bin/pip" --version >/dev/null 2>&1; then
        find_python
        "$python" -m venv --clear "$venv"
    fi
    "$venv/bin/pip" install --quiet --disable-pip-version-check --constraint requirements.lock uv
    case $1 in
        runtime) set -- --extra postgres --extra s3 ;;
        dev) set -- --all-extras --group dev ;;
    esac
    "$venv/bin/uv" pip install --quiet --compile-bytecode --python "$venv" --constraints requirements.lock \
        --editable . --requirements pyproject.toml "$@"
}

prepare() {
    wanted="$root $(cat "$root/pyproject.toml" "$root/requirements.lock" | cksum)"
    stamp=$venv/installed-$1
    if [ ! -x "$venv/bin/python" ] || [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
        echo "Installing Wakelog's $1 packages into $venv ..." >&2
        (install_packages "$1") >&2
        echo "$wanted" >"$stamp"
        echo "$wanted" >"$venv/installed-runtime"
    fi
    export PATH="$venv/bin:$PATH"
}
