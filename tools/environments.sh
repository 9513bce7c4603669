# Shell functions that tests/run.sh and .ci/run share.

# The tests start hundreds of Pythons, and with no cached bytecode each would compile its imports again.
unset PYTHONDONTWRITEBYTECODE

# uv installs several times as fast as pip. It reads none of pip's settings, so it is told of pip's mirror.
ensure_uv() {
  if [ ! -x .venv-uv/bin/uv ]; then
    "${PYTHON:-python3}" -m venv .venv-uv
    .venv-uv/bin/python -m pip install --quiet uv
  fi
  local pips_index
  pips_index=$(.venv-uv/bin/python -m pip config list | awk -F "'" '/\.index-url=/ && !seen++ { print $2 }')
  export UV_DEFAULT_INDEX=${UV_DEFAULT_INDEX:-$pips_index} UV_SYSTEM_CERTS=1
}

# environment DIR PYTHON EXTRAS [ARGUMENT...]: the arguments go to `uv pip install`.
# It bundles the frontend only the first time, unless it is given `--reinstall-package tftrt_board`.
environment() {
  local folder=$1 python=$2 extras=$3
  shift 3
  [ -x "$folder/bin/python" ] || "$python" -m venv --without-pip "$folder" || return
  .venv-uv/bin/uv pip install --quiet --python "$folder" --editable ".[$extras]" pip "$@"
}

# run_tests ENVIRONMENT MARKERS [ARGUMENT...]
# Each process takes a stretch of neighbouring tests, which share costly fixtures, and then helps the others.
run_tests() {
  "$1/bin/pytest" --numprocesses logical --maxprocesses 4 --dist worksteal -m "$2" "${@:3}"
}

has_chromium() {
  [ -n "${CHROMIUM:-}" ] || command -v chromium-headless-shell chromium chromium-browser >/dev/null
}

# Only as root on Debian. Elsewhere Playwright brings a Chromium, and tests of DOT files skip without Graphviz.
install_debian_packages() {
  local missing=()
  has_chromium || missing+=(chromium-headless-shell)
  command -v dot >/dev/null || missing+=(graphviz)
  command -v g++ >/dev/null || missing+=(g++) # for the dry build
  if [ ${#missing[@]} != 0 ] && [ "$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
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
