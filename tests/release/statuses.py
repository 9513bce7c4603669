"""The command's exit statuses, by its line. RUNS stands for the logdir, and OUT for an empty folder."""

import json
import os
from unittest import mock

from tests.command import run
from tests.corpus import ROOT, converted

_WITHOUT_TENSORFLOW = (
    "",
    "--help",
    "view RUNS/damaged --no-browser",
    "view RUNS/detector --no-browser --port 65536",
    "report RUNS/bert",
    "report RUNS/bert --script",
    "report RUNS/bert --run no_such_run",
    "report RUNS/bert/default --markdown",
    "report RUNS/damaged",
    "report RUNS/missing",
    "report RUNS/bert --no-such-flag",
    "report RUNS/bert/dynamic --min-coverage 80",
    "report RUNS/bert/dynamic --min-coverage 90%",
    "report RUNS/bert/dynamic --min-coverage 0.9",
    "report RUNS/bert/default --max-engines 20",
    "report RUNS/bert/default --max-engines 19",
    "report RUNS/bert/default --fail-on never_runs",
    "report RUNS/bert/default --fail-on never_runs,engine_cap",
    "report RUNS/bert/default --fail-on no_such_code",
    "report RUNS/bert/default --signature serving_default --input-shape token_ids=8,128",
    "report RUNS/bert/default --signature no_such_key",
    "report RUNS/models/resnext --run dynamic --max-engines 99",
    "report RUNS/resnet50 --script",
    "report RUNS/resnet50 --input-shape 8,224,224,3",
    "report RUNS/resnet50 --max-engines 1 --log RUNS/damaged/saved_model.pb",
    "report RUNS/failed --max-engines 1",
    "report RUNS/log-alone --script",
    "report RUNS/log-alone --min-coverage 50",
    "report RUNS/log-alone --fail-on batch_exceeded",
    "report RUNS/log-alone --fail-on runtime_fallback",
    "report RUNS/tf2.13-lstm/original --max-engines 1",
    "report RUNS/tf2.13-lstm/converted --original RUNS/tf2.13-lstm/original",
    "report RUNS/tf2.13-lstm/converted --log RUNS/tf2.13-lstm/convert.log",
    "report RUNS/tf2.13-lstm/converted --log RUNS/missing",
    "report RUNS/profiles/loop/saved_model.pb --profile RUNS/profiles/loop/vm.xplane.pb",
    "what-if RUNS/bert/dynamic --implicit-batch --minimum-segment-size 5",
    "what-if RUNS/bert/default --max-engines -1",
    "what-if RUNS/models/resnext --run implicit --max-engines 0 --assume-supported Pad,Mul --markdown",
    "what-if RUNS/log-alone --dynamic-shape",
    "compare RUNS/bert/default RUNS/bert/dynamic",
    "compare RUNS/bert RUNS/detector",
    "export RUNS/float64-regressor -o OUT/report.html",
    "export RUNS/damaged -o OUT/damaged.html",
    "export RUNS/log-alone -o RUNS/log-alone/convert.log",
    "export RUNS/models/resnext -o OUT/several.dot",
    "export RUNS/illustration -o OUT/unnamed.dot --engine-layers",
    "export RUNS/illustration -o OUT/no_such_box.dot --open no_such_box",
    "import RUNS/tf2.13-lstm/converted --logdir OUT/imported",
    "import RUNS/tf2.13-lstm/converted --logdir OUT/imported --original RUNS/tf2.13-lstm/original "
    "--log RUNS/tf2.13-lstm/convert.log",
    "import RUNS/damaged --logdir OUT/damaged",
    "extract RUNS/tf2.13-lstm/converted -o OUT/engines",
    "convert RUNS/tf2.13-lstm/converted --logdir OUT/converted",
    "convert RUNS/tf2.13-lstm/original --logdir OUT/converted --sweep no_such_setting=1",
    "fix RUNS/missing -o OUT/fixed",
    "fix RUNS/tf2.13-lstm/converted -o OUT/fixed",
    "fix RUNS/tf2.13-lstm/original -o RUNS/bert",
    "fix RUNS/tf2.13-lstm/original -o OUT/fixed --precision-mode FP8",
    "fix RUNS/tf2.13-lstm/original -o OUT/fixed --python OUT/missing",
    "doctor --python OUT/missing",
)
_CONVERT = "convert RUNS/tf2.13-float64-no-engines/original --logdir OUT/converted"
_WITH_A_MADE_UP_TENSORFLOW = (
    "doctor",
    f"{_CONVERT} --name named --save OUT/saved --precision-mode FP16 --op-denylist Pad,Mul",
    f"{_CONVERT} --minimum-segment-size 13",  # at which the made-up converter fails
    f"{_CONVERT} --sweep precision_mode=FP32 --sweep use_dynamic_shape=true --sweep minimum_segment_size=5 "
    "--sweep max_engines=0 --sweep maximum_cached_engines=2 --sweep op_denylist=Pad+Mul "
    "--sweep use_calibration=false --sweep allow_build_at_runtime=true",
    # That converter lacks these two, which gives 1. A name that the command does not know gives 2.
    f"{_CONVERT} --dynamic-shape --sweep dynamic_shape_profile_strategy=Range+Optimal "
    "--sweep max_workspace_size_bytes=1024",
)


def run_line(line, logdir, scratch):
    return run(*(word.replace("RUNS", str(logdir)).replace("OUT", str(scratch)) for word in line.split()))


def exit_statuses(logdir, scratch):
    found = {line: run_line(line, logdir, scratch).status for line in _WITHOUT_TENSORFLOW}
    with _made_up_tensorflow(loaded=[8, 5, 3]):
        found.update((line, run_line(line, logdir, scratch).status) for line in _WITH_A_MADE_UP_TENSORFLOW)
    with _made_up_tensorflow(loaded=None):
        found["doctor, without TensorRT"] = run("doctor").status
    return found


def _made_up_tensorflow(loaded):
    facts = {
        "version": "2.13.1",
        "linked": [8, 4, 3],
        "loaded": loaded,
        "gpus": ["/physical_device:GPU:0"],
        "dynamic": True,
        "converted": str(converted("tf2.13-float64-no-engines")),
    }
    path = os.pathsep.join([str(ROOT / "tests/recording/made_up"), str(ROOT)])
    return mock.patch.dict(os.environ, MADE_UP_TENSORFLOW=json.dumps(facts), PYTHONPATH=path)
