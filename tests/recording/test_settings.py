import pytest

from tftrt_board.model.errors import InputError
from tftrt_board.model.settings import Settings
from tftrt_board.recording.sweep import combinations, label
from tftrt_board.recording.verbosity import vmodule_with_reasons


def labels(fixed, *sweeps):
    return [label(settings) for settings in combinations(Settings(**fixed), sweeps)]


def test_no_sweep_is_one_run():
    assert labels({}) == ["default"]


def test_sweeps_multiply_over_the_fixed_settings():
    assert labels({"precision_mode": "FP16"}, "minimum_segment_size=3,10", "max_engines=0,5") == [
        "fp16-min3-uncapped",
        "fp16-min3-cap5",
        "fp16-min10-uncapped",
        "fp16-min10-cap5",
    ]


def test_values_are_read_as_people_type_them():
    assert combinations(
        Settings(), ["precision-mode=fp16, FP16", "use_dynamic_shape=True", "op_denylist=Pad+Mul"]
    ) == [Settings(precision_mode="FP16", use_dynamic_shape=True, op_denylist=("Pad", "Mul"))]


def test_a_name_swept_twice_gets_both_lists():
    assert labels({}, "minimum_segment_size=3", "minimum_segment_size=10") == ["min3", "min10"]


def test_strategies_multiply_only_dynamic_runs():
    assert labels({}, "use_dynamic_shape=false,true", "dynamic_shape_profile_strategy=Range,Optimal") == [
        "implicit",
        "dynamic-range",
        "dynamic-optimal",
    ]


@pytest.mark.parametrize(
    "sweeps, cause",
    [
        (["segment_size=3"], "minimum_segment_size"),
        (["minimum_segment_size"], "NAME=VALUE"),
        (["minimum_segment_size="], "whole number"),
        (["minimum_segment_size=3,0"], "1 or more, not '0'"),
        (["precision_mode=FP8"], "FP32, FP16, INT8"),
        (["use_dynamic_shape=maybe"], "true or false"),
        (["op_denylist=../x"], "op types"),
        (["dynamic_shape_profile_strategy=Range"], "--dynamic-shape"),
        (
            [
                f"{name}={','.join(map(str, range(1, 41)))}"
                for name in ("max_engines", "minimum_segment_size")
            ],
            "1000",
        ),
    ],
)
def test_a_bad_sweep_names_its_cause(sweeps, cause):
    with pytest.raises(InputError, match=cause):
        combinations(Settings(), sweeps)


@pytest.mark.parametrize(
    "before, after",
    [
        ("", "segment=1"),
        ("trt_engine_op=2", "trt_engine_op=2,segment=1"),
        ("segment=0,op_segment=1", "op_segment=1,segment=1"),
        ("convert_graph=1,segment=2", "convert_graph=1,segment=2"),
    ],
)
def test_the_users_own_verbosity_is_kept(before, after):
    assert vmodule_with_reasons({"TF_CPP_VMODULE": before}) == after
