#!/usr/bin/env bash
# Sets up what the tests need, and runs them.
#   tests/run.sh          the quick ones, which need no TensorFlow
#   tests/run.sh --rest   the others
#   tests/run.sh --all    both
# Further arguments go to pytest, and PYTHON picks the interpreter.
# Needs git and Python 3.10+, or Python 3.8+ with Node.js 20+.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/environments.sh

case ${1:-} in
  --all | --rest) scope=$1 && shift ;;
  *) scope=quick ;;
esac

# Status 5 says that the arguments selected nothing in that environment.
tests_in() {
  run_tests "$@" || { [ $? = 5 ] && [ $# -gt 2 ]; }
}

say_what_was_left_out() {
  cat <<'END'

Left out, by marker. `tests/run.sh --all` runs these too, and `tests/run.sh --rest` only these.
  slow        most of the browser's tests, and the longest of the others
  packaging   building the wheel and the static page, and that page in a browser
  tensorflow  recording from a real TensorFlow
  converter   the rewriter, `fix`, `convert` and the plan's scripts, with the real TF-TRT (a 4 GB download)
END
}

give_up() {
  printf '\n%s\n' "$*" >&2
  exit 1
}

install_debian_packages &
ensure_uv
environment .venv "${PYTHON:-python3}" test --reinstall-package tftrt_board
wait $!
has_chromium || .venv/bin/python -m playwright install --only-shell chromium

[ "$scope" = --rest ] || .venv/bin/python frontend/run.py test

if [ "$scope" = quick ]; then
  trap say_what_was_left_out EXIT
  tests_in .venv 'not (slow or packaging or tensorflow or converter)' "$@"
  exit
elif [ "$scope" = --rest ]; then
  tests_in .venv '(slow or packaging) and not (tensorflow or converter)' "$@"
else
  tests_in .venv 'not (tensorflow or converter)' "$@"
fi

# TensorFlow has environments of its own, so that all of the above is shown to work without it.
echo "== The latest TensorFlow"
environment .venv-tensorflow "${PYTHON:-python3}" test,tensorflow ||
  give_up "Left out: the tests marked tensorflow or converter. TensorFlow could not be installed," \
    "for the reason above. If it has no wheel for this Python, delete .venv-tensorflow and name another in PYTHON."
.venv-tensorflow/bin/python -c 'import tensorflow' # or a broken install would only skip its tests
tests_in .venv-tensorflow 'tensorflow and not converter' "$@"

echo "== TensorFlow 2.13 with the real converter (a 4 GB download)"
left_out="Left out: the tests marked converter, among them the rewriter's. All others passed."
[ "$(uname -sm)" = "Linux x86_64" ] || give_up "$left_out The converter has wheels only for Linux on x86-64."
python=$(find_python 3.10) && environment .venv-converter "$python" test,converter ||
  give_up "$left_out The converter could not be installed, for the reason above."
.venv-converter/bin/python -c 'import tensorflow'
tests_in .venv-converter 'tensorflow or converter' "$@"
