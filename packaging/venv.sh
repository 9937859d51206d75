# Sourced by the other scripts, in the checkout. On Windows they run under Git Bash.
# shellcheck shell=bash disable=SC2034
case $(uname) in
MINGW* | MSYS*) venv_python=.venv/Scripts/python ;;
*) venv_python=.venv/bin/python ;;
esac
