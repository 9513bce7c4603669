import os
import subprocess
import sys
import textwrap

import pytest

from tests.corpus import ROOT


@pytest.fixture
def script(tmp_path):
    """Runs Python code in a process of its own, as a user's script would run."""

    def run(code, **variables):
        environ = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
        environ["PYTHONPATH"] = os.pathsep.join(filter(None, [environ.get("PYTHONPATH"), str(ROOT)]))
        return subprocess.run(
            [sys.executable, "-c", textwrap.dedent(code)],
            cwd=tmp_path,
            env={**environ, **variables},
            capture_output=True,
            text=True,
            timeout=600,
        )

    return run
