#!/usr/bin/env bash
# Makes .venv with the pinned dependencies, and checks the system libraries. Does nothing once they are in place.
# With "test", also what the tests need.
set -euo pipefail
cd "$(dirname "$0")/.."
source packaging/venv.sh

# Installs Debian packages as root; otherwise names the command to run.
need() {
    if ! command -v dpkg-query >/dev/null; then return 0; fi
    local missing=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} -eq 0 ] && return 0
    if [ "$(id -u)" -ne 0 ]; then
        echo "Tuckaway needs some system packages. Run: sudo apt-get install ${missing[*]}" >&2
        exit 1
    fi
    apt-get update -q >&2
    DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends "${missing[@]}" >&2
}

# shellcheck disable=SC2046  # One package a word.
need $(cat packaging/system-libraries.txt)
if [ "${1:-}" = test ]; then need xvfb xauth dbus dunst gnome-keyring strace pulseaudio pulseaudio-utils espeak-ng; fi

stamp=$(cat pyproject.toml packaging/requirements.txt | cksum)
[ "$(cat .venv/.prepared 2>/dev/null)" = "$stamp" ] && exit 0

python=${PYTHON:-python3}
if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    echo "Tuckaway needs Python 3.11 or newer. Install it, or set PYTHON to its path." >&2
    exit 1
fi
command -v c++ >/dev/null || need build-essential
"$python" -c 'import ensurepip' 2>/dev/null || need python3-venv
echo "Setting up .venv. Building llama.cpp takes a few minutes, once." >&2
"$python" -m venv .venv
pip() { "$venv_python" -m pip --disable-pip-version-check "$@" >&2; }

# On Linux the usual torch is a CUDA build of several GB, which Tuckaway never uses.
torch=$(grep '^torch==' packaging/requirements.txt)
if [ "$(uname)" = Linux ]; then
    pip install -q --no-deps --no-index "$torch+cpu" 2>/dev/null ||
        pip install -q --no-deps --index-url https://download.pytorch.org/whl/cpu "$torch"
fi
CMAKE_ARGS="-DLLAVA_BUILD=OFF ${CMAKE_ARGS:-}" pip install -q -r packaging/requirements.txt
pip install -q --no-deps -e .
echo "$stamp" >.venv/.prepared
