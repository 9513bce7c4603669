# Shell functions that tests/run.sh and .ci/run share.

# environment DIR PYTHON REQUIREMENT...
environment() {
  local folder=$1 python=$2
  shift 2
  [ -x "$folder/bin/python" ] || "$python" -m venv "$folder"
  "$folder/bin/python" -m pip install --quiet --upgrade pip
  "$folder/bin/python" -m pip install --quiet --no-compile "$@"
}

# run_tests ENVIRONMENT ARGUMENT...: a file's tests stay in one process, since they share costly fixtures.
run_tests() {
  "$1/bin/pytest" --numprocesses logical --maxprocesses 4 --dist loadfile "${@:2}"
}

# ensure_chromium ENVIRONMENT
ensure_chromium() {
  if [ -n "${CHROMIUM:-}" ] || command -v chromium chromium-browser >/dev/null; then
    return
  elif [ "$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium >/dev/null
  else
    "$1/bin/python" -m playwright install chromium
  fi
}

# The tests of DOT files skip without it.
ensure_graphviz() {
  if ! command -v dot >/dev/null && [ "$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq graphviz >/dev/null
  fi
}

# find_python VERSION: prints the path of that Python, and installs it from conda-forge if need be.
find_python() {
  local candidate
  for candidate in "python$1" "${PYENV_ROOT:-$HOME/.pyenv}/versions/$1".*/bin/python ".venv-python$1/bin/python"; do
    if "$candidate" -c 'import sys, venv; print(sys.executable)' 2>/dev/null; then
      return
    fi
  done
  if ! command -v micromamba >/dev/null; then
    echo "Python $1 is needed: install it, or install micromamba." >&2
    return 1
  fi
  micromamba create --quiet --yes --prefix "$PWD/.venv-python$1" --channel conda-forge "python=$1" >&2
  echo "$PWD/.venv-python$1/bin/python"
}
