#!/usr/bin/env bash
# Writes the static page into a folder, which any static host can serve: tools/build_site.sh DIR
# Needs Python 3.10+, or Python 3.8+ with Node.js 20+. PYTHON picks the interpreter.
set -euo pipefail

refuse() {
  echo "$1" >&2
  exit 2
}

[ $# = 1 ] && [[ $1 != -* ]] || refuse "usage: tools/build_site.sh DIR"
if [ -e "$1/index.html" ] && ! grep -q 'content="tftrt_board"' "$1/index.html"; then
  refuse "$1 has an index.html of its own, which would be lost. Choose another folder."
fi
mkdir -p -- "$1"
site=$(cd -- "$1" && pwd)
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

[ -x .venv-site/bin/python ] || "${PYTHON:-python3}" -m venv .venv-site
.venv-site/bin/python -m pip install --quiet --no-compile --upgrade pip "deno~=2.9.8; python_version >= '3.10'"
.venv-site/bin/python -m pip download --quiet --dest "$work" --requirement frontend/site/requirements.txt \
  --require-hashes --no-deps --only-binary :all: --platform any --python-version 3.14
.venv-site/bin/python frontend/run.py site "$work" "$site"

echo "The page is in $site. To try it, run this and open http://localhost:8000"
printf '  python3 -m http.server --bind 127.0.0.1 --directory %q\n' "$site"
