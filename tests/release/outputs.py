"""What the command prints or writes, other than JSON. Wording is not public, so only its kind is observed."""

import ast
import json
import re
import signal

from tests.release.statuses import run_line
from tests.viewer import viewing

_BUILT = "RUNS/tf2.13-mobilenet-denylist/converted"
_EXPORTS = (
    "export RUNS/float64-regressor -o OUT/page.html",
    "export RUNS/resnet50 -o OUT/layers.dot --view layers --open all",
    "export RUNS/illustration -o OUT/segments.gv --view segments --open TRTEngineOp_000_001",
    "export RUNS/models/resnext -o OUT/what-if.dot --run implicit --dynamic-shape --max-engines 0",
    "export RUNS/illustration -o OUT/exported-layers.dot --engine-layers TRTEngineOp_000_001",
    f"export {_BUILT} -o OUT/built-layers.dot --engine-layers",
)
_NAMES_TO_EDIT = {"SHAPES", "DTYPES", "made_up_inputs"}


def outputs(logdir, scratch):
    def printed(line):
        result = run_line(line, logdir, scratch)
        assert result.status == 0, (line, result.err)
        return result.out

    found = {}
    for line in _EXPORTS:
        printed(line)
        found[line] = (scratch / re.search(r"OUT/(\S+)", line)[1]).read_text(encoding="utf-8").split()[0]

    script = printed("report RUNS/models/resnext --run implicit --script")
    found["report --script defines"] = sorted(_NAMES_TO_EDIT & _defined_in(script))

    commands = printed(f"extract {_BUILT} -o OUT/engines --tensorrt 8.5").splitlines()
    found["extract prints"] = [line.split()[0] for line in commands if not line.startswith("#")]
    found["extract writes"] = [path.name for path in (scratch / "engines").iterdir()]
    (extracted,) = json.loads(printed("report OUT/engines --json"))["runs"]
    found["layers of an extracted engine"] = [each["layer_count"] for each in extracted["engine_layers"]]
    return {**found, **_view(logdir / "float64-regressor")}


def _defined_in(script):
    statements = ast.parse(script).body
    functions = {each.name for each in statements if isinstance(each, ast.FunctionDef)}
    assigned = (each.targets[0] for each in statements if isinstance(each, ast.Assign))
    return functions | {target.id for target in assigned if isinstance(target, ast.Name)}


def _view(path):
    with viewing(path) as viewer:
        runs = viewer.ask("runs")["runs"]
        stopped = viewer.stop(signal.SIGTERM)
    return {
        "view prints": re.sub(r":\d+/", ":PORT/", f"{viewer.address}\n{stopped.out}"),
        "view serves": [[run["name"], run["title"]] for run in runs],
        "view's status after SIGTERM": stopped.status,
    }
