"""The shape of what the command prints with --json. `fix` needs the real converter, and has its own tests."""

from tests.command import run_json
from tests.release.json_shape import Shape

_PAIRS = (
    ("bert/default", "bert/dynamic"),
    ("bert/dynamic", "bert/default"),
    ("bert/dynamic", "bert/fixed"),
    ("bert/fixed", "bert/dynamic"),
    ("tf1.15-resnet50/frozen_graph.pb", "tf1.15-resnet50/trt_graph.pb"),
    ("illustration", "illustration"),
    ("illustration", "tf2.13-mobilenet-denylist"),
    ("detector", "resnet50"),
)


def command_json(logdir):
    shape = Shape()
    shape.add("report", run_json("report", logdir))
    shape.add("what-if", run_json("what-if", logdir, "--dynamic-shape", "--assume-supported", "Conv3D"))
    for first, second in _PAIRS:
        shape.add("compare A B", run_json("compare", logdir / first, logdir / second))
    shape.add("compare LOGDIR", run_json("compare", logdir))
    shape.add("compare RUN", run_json("compare", logdir / "bert/default"))
    return shape.types()
