#!/usr/bin/env bash
# Sets up all that the tests need, and runs them: the browser's and TensorFlow's too.
# Needs git and Python 3.10+, or Python 3.8+ with Node.js 20+.
# PYTHON picks the interpreter; arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/environments.sh

environment .venv "${PYTHON:-python3}" -e '.[test]'
ensure_chromium .venv
ensure_graphviz
# TensorFlow has an environment of its own, so that all the rest is shown to work without it.
environment .venv-tensorflow "${PYTHON:-python3}" -e '.[test,tensorflow]'
.venv-tensorflow/bin/python -c 'import tensorflow'  # or a broken install would only skip its tests

.venv/bin/python frontend/run.py test

# Status 5 says that the arguments selected nothing in that environment.
tests_in() {
  local folder=$1 marks=$2 status=0
  shift 2
  run_tests "$folder" -m "$marks" "$@" || status=$?
  [ "$status" = 0 ] || { [ "$status" = 5 ] && [ $# != 0 ]; } || exit "$status"
}

tests_in .venv 'not tensorflow and not converter' "$@"
tests_in .venv-tensorflow 'tensorflow and not converter' "$@"
