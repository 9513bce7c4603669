"""The script's own judgement of made-up outputs and times, and that the report judges alike."""

import ast
import json
import re

import numpy as np
import pytest

from tests.analyses import cached_run
from tests.corpus import converted
from tests.made_up_logs import BUILD_FAILED, NO_ENGINE, WARNING
from tests.made_up_results import result_for
from tftrt_board.measured.gpu_verdict import GpuVerdict
from tftrt_board.readers.gpu_result import read_gpu_result
from tools.made_up_result import trial

NAN, INF = float("nan"), float("inf")
FIRST, SECOND = "TRTEngineOp_000_000", "TRTEngineOp_000_001"


def functions(result=None):
    """Those of a detector's script, which has them all."""
    tree = ast.parse(cached_run(converted("tf2.13-retinanet")).planner.script)
    tree.body = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    scope = {"np": np, "re": re, "result": result}
    exec(compile(tree, "convert.py", "exec"), scope)
    return scope


@pytest.mark.parametrize(
    "expected, actual, found",
    [
        ([1.0, -4.0], [1.5, -4.0], 0.125),
        ([0.0, 0.0], [0.0, 0.5], 0.5),
        ([1.0, -INF], [2.0, -INF], 1),
        (np.float16([6e4, 1]), np.float16([-6e4, 1]), 2),
        ([1, 2, 3, 999], [1, 2, 3, 998], 0.25),
        (np.uint8([0, 9]), np.uint8([1, 9]), 0.5),
        ([b"a", b"b"], [b"a", b"b"], 0),
        (3.0, 3.0, 0),
        (2.0, 3.0, 0.5),
        ([1.0, 2.0], [1.0, NAN], "NaN or infinite"),
        ([1.0, 2.0], [1.0, INF], "NaN or infinite"),
        ([1.0, NAN], [1.0, NAN], "NaN in the original"),
        ([], [], "empty"),
        ([], [1.0], "another shape"),
        ([[1.0, 1.0]], [1.0, 1.0], "another shape"),
    ],
)
def test_a_difference(expected, actual, found):
    assert functions()["difference"](expected, actual) == found


def detected(boxes, scores=None, is_batched=True):
    """Made-up outputs. Each number stands for a box, and for its score and its name."""
    boxes = np.array(boxes if is_batched else boxes[0], float)
    return {
        "boxes": boxes[..., None] * [1, 1, 2, 2],
        "scores": 1 / (boxes if scores is None else np.reshape(scores, boxes.shape)),
        "names": boxes.astype(bytes),
        "count": np.array([4]),
    }


def differences(expected, actual):
    script = functions()
    expected, actual = script["paired"](expected, actual)
    return {script["difference"](expected[name], actual[name]) for name in expected}


@pytest.mark.parametrize("is_batched", [True, False])
def test_boxes_may_change_places_but_not_their_scores(is_batched):
    expected, shuffled = [[1, 2, 3, 4], [5, 6, 7, 8]], [[3, 1, 2, 4], [5, 6, 8, 7]]
    original = detected(expected, None, is_batched)
    assert differences(original, detected(shuffled, None, is_batched)) == {0}
    scores = expected if is_batched else expected[0]
    assert max(differences(original, detected(shuffled, scores, is_batched))) > 0.1


def test_boxes_may_not_change_images():
    one, other = [1, 2, 3, 4], [5, 6, 7, 8]
    assert max(differences(detected([one, other]), detected([other, one]))) > 0.1


@pytest.mark.parametrize("shape", [(1, 4), (1, 8400, 84)])
def test_another_output_is_not_taken_for_the_boxes(shape):
    other = {"other": np.random.default_rng(0).random(shape)}
    expected, actual = (detected([order], is_batched=False) for order in ([1, 2, 3, 4, 5], [2, 1, 3, 4, 5]))
    assert differences({**expected, **other}, {**actual, **other}) == {0}


@pytest.mark.parametrize("boxes", [np.full([3, 4], -1.0), np.zeros([0, 4]), np.zeros([1, 0, 4])])
def test_padding_proves_nothing(boxes):
    blank = {"boxes": boxes, "count": np.array([0])}
    assert differences(blank, blank) == {"empty"}


@pytest.mark.parametrize(
    "trials, words",
    [
        ([trial(4.6, 2.0)], "2.3 x faster"),
        ([trial(9.0, 2.0), trial(3.0, 2.0)], "1.5 x faster"),
        ([trial(2.0, 3.0), trial(9.0, 2.0)], "1.5 x slower"),
        ([trial(2.06, 2.0, spread=0.001)], "No faster"),
        ([trial(2.6, 2.0, spread=0.2)], "No faster"),
        ([trial(2.0, 2.6, spread=0.2)], "No faster"),
        ([trial(scores="empty"), trial(scores=0.02)], "2.3 x faster"),
    ],
)
def test_both_tell_the_same_speed(trials, words):
    result = result_for(trials=trials)
    script, verdict = functions(result), GpuVerdict(read_gpu_result(json.dumps(result), "").result)
    assert (script["fault"](), verdict.fault) == (None, None)
    assert script["speed"]() == words == verdict.label.capitalize().replace("×", "x")


@pytest.mark.parametrize(
    "changes, words, kind",
    [
        ({"states": {SECOND: "build_failed"}, "trials": []}, f"could not build {SECOND}", "build_failed"),
        ({"states": {SECOND: "fell_back"}}, f"{SECOND} fell back", "fell_back"),
        ({"states": {SECOND: "not_reached"}}, f"do not reach {SECOND}", "not_reached"),
        ({"error": "ValueError: made up"}, "failed: ValueError: made up", "error"),
        ({"engines": {}, "trials": []}, "made no engine", "no_engine"),
        ({"trials": [trial(), trial(scores=0.021)]}, "differ, first in scores", "differs"),
        ({"trials": [trial(scores="NaN in the original")]}, "differ, first in scores", "differs"),
        ({"trials": [trial(boxes="empty", count=0)]}, "nothing was compared", "empty"),
    ],
)
def test_both_find_the_same_fault(changes, words, kind):
    result = result_for(**changes)
    verdict = GpuVerdict(read_gpu_result(json.dumps(result), "").result)
    assert words in functions(result)["fault"]()
    assert (verdict.fault.kind, verdict.speedup) == (kind, None)


@pytest.mark.parametrize(
    "line, error, state",
    [
        (BUILD_FAILED.format("call/TRTEngineOp_1"), None, "build_failed"),
        (NO_ENGINE.format("1,3", "call/TRTEngineOp_1"), None, "fell_back"),
        (
            "Running native segment forTRTEngineOp_1 due to failure in verifying input shapes",
            None,
            "fell_back",
        ),
        ("Failed to execute engine, retrying with native segment for TRTEngineOp_1", None, "fell_back"),
        (
            "",
            "AbortedError: User disallowed engine native segment execution. [[{{node TRTEngineOp_1}}]]",
            "fell_back",
        ),
        ("", "ValueError: made up", "untried"),
        (NO_ENGINE.format("1,3", "TRTEngineOp_10"), None, "ran"),
        ("Executing native segment: TRTEngineOp_1", None, "ran"),  # as while shapes are collected
    ],
)
def test_the_log_gives_an_engines_state(line, error, state):
    result = {"engines": {"TRTEngineOp_1": "untried"}, "trials": [trial()], "error": error}
    functions(result)["note_log"](f"token=made-up\nLoaded TensorRT version: (8, 5, 3)\n{WARNING}{line}\n")
    assert (result["engines"], result["tensorrt"]) == ({"TRTEngineOp_1": state}, "8.5.3")
    assert "token" not in str(result["log"])
