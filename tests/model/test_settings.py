import pytest

from tftrt_board.model.settings import Change, Settings


def test_what_was_recorded_comes_back_whole():
    stored = {"op_denylist": ["Pad"], "max_engines": 0, "enable_sparse_compute": True, "precision_mode": 16}
    settings = Settings.from_json(stored)
    assert (settings.op_denylist, settings.max_engines, settings.precision_mode) == (("Pad",), 0, None)
    assert settings.to_json() == stored


def test_only_given_values_override():
    settings = Settings(max_engines=20, use_dynamic_shape=True).overridden_by(Settings(max_engines=0))
    assert settings == Settings(max_engines=0, use_dynamic_shape=True)


@pytest.mark.parametrize(
    "tensorflow, variables, cap",
    [
        ((2, 2), {}, 0),
        ((2, 3), {"TF_TRT_OP_BLACKLIST": "Pad,Mul"}, 0),
        ((2, 4), {"TF_TRT_OP_DENYLIST": "Pad,Mul"}, 0),
        ((2, 9), {"TF_TRT_OP_DENYLIST": "Pad,Mul", "TF_TRT_MAX_ALLOWED_ENGINES": "5"}, 20),
    ],
)
def test_variables_and_defaults_follow_the_release(tensorflow, variables, cap):
    settings = Settings(max_engines=5, op_denylist=("Pad", "Mul"), precision_mode="FP16")
    assert settings.environment_in(tensorflow) == variables
    assert settings.keywords() == {"precision_mode": "FP16"}
    assert Settings.defaults_in(tensorflow).max_engines == cap


def test_a_change_is_false_only_if_it_names_nothing():
    changes = [Change(), Change(max_engines=0), Change(assume_supported=frozenset({"Pad"}))]
    assert list(map(bool, changes)) == [False, True, True]
