"""Prints what a program can rely on. The modules beside it use public names only, so it runs on any release.

To hold a new release: python -m tests.release.surface > tests/release/COMMIT.json
"""

import json
import tempfile
from pathlib import Path

from tests.release.arguments import command_line, python_signatures
from tests.release.command_json import command_json
from tests.release.logdir import make_logdir
from tests.release.names import finding_codes, rule_names
from tests.release.outputs import outputs
from tests.release.recorded import recorded_json
from tests.release.route_json import route_json
from tests.release.route_parameters import parameter_effects
from tests.release.server import Server
from tests.release.statuses import exit_statuses


def surface(logdir, new_folder):
    server = Server(logdir)
    return {
        "command_line": {name: ", ".join(traits) for name, traits in command_line().items()},
        "exit_statuses": exit_statuses(logdir, new_folder()),
        "outputs": outputs(logdir, new_folder()),
        "finding_codes": finding_codes(),
        "rule_names": rule_names(new_folder()),
        "python": python_signatures(new_folder()),
        "recorded_json": recorded_json(logdir, new_folder()),
        "command_json": command_json(logdir),
        "route_json": route_json(server),
        "route_parameters": parameter_effects(server),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as root:
        found = surface(make_logdir(Path(root, "runs")), lambda: Path(tempfile.mkdtemp(dir=root)))
    print(json.dumps(found, indent=1))
