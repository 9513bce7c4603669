"""Runs the frontend's tools: on the Deno that pip installed, or else on Node.js.

python frontend/run.py build       bundles the tab into tftrt_board/static/
python frontend/run.py types       generates the TypeScript types from the routes' TypedDicts
python frontend/run.py check       or any other script of package.json
python frontend/run.py npm ...     npm itself, to change a dependency
"""

import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from typing import Dict, List, NamedTuple

FRONTEND = Path(__file__).resolve().parent

# Deno runs the real npm, so that package-lock.json and the user's npm settings mean the same on both.
NPM_RELEASE = "npm:npm@11.19.1"
CLEAN_INSTALL = ["ci", "--include=dev", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"]
SCRIPTS_THAT_READ_THE_SCHEMA = ("types", "lint", "check")

NODE_MISSING = (
    "Building tftrt_board from a clone needs Node.js 20 or newer, with npm, to bundle the frontend. "
    "Install it (https://nodejs.org), or install a tftrt_board wheel or sdist, which carry the bundle. "
    "Python 3.10 and later can use the `deno` package from PyPI instead."
)


class Tools(NamedTuple):
    npm: List[str]
    run_script: List[str]
    variables: Dict[str, str]

    def run(self, command: List[str]) -> None:
        status = subprocess.call(command, cwd=FRONTEND, env={**os.environ, **self.variables})
        if status != 0:
            raise SystemExit(status)


def find_tools() -> Tools:
    try:
        deno_files = metadata.files("deno") or []
    except metadata.PackageNotFoundError:
        return node_tools()
    # Not deno.find_deno_bin(), which does not look in pip's build environment.
    deno = next(str(file.locate()) for file in deno_files if file.name in ("deno", "deno.exe"))
    return Tools(
        npm=[deno, "run", "--quiet", "--allow-all", "--no-lock", "--node-modules-dir=none", NPM_RELEASE],
        run_script=[deno, "task", "--no-lock"],
        # Deno would hand a script to any Node.js on the PATH, however old.
        variables={"PATH": "", "DENO_NO_UPDATE_CHECK": "1"},
    )


def node_tools() -> Tools:
    npm = shutil.which("npm")
    if npm is None:
        raise SystemExit(NODE_MISSING)
    return Tools(npm=[npm], run_script=[npm, "run"], variables={})


def main(arguments: List[str]) -> None:
    if not arguments:
        raise SystemExit(__doc__)
    tools = find_tools()
    if arguments[0] == "npm":
        tools.run(tools.npm + arguments[1:])
        return
    tools.run(tools.npm + CLEAN_INSTALL)
    if arguments[0] in SCRIPTS_THAT_READ_THE_SCHEMA:
        tools.run([sys.executable, "schema.py"])
    tools.run(tools.run_script + arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
