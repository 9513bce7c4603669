"""What `fix` refuses before it starts. The TensorFlow here is made up."""

import pytest

from tests import edits
from tests.command import run
from tests.corpus import converted, corpus


@pytest.fixture
def model(tmp_path):
    """A real graph, with made-up files in place of its weights."""
    folder = edits.copy(corpus("tf2.13-bert/original"), tmp_path / "model")
    (folder / "variables").mkdir(exist_ok=True)
    for name in ("variables.index", "variables.data-00000-of-00001"):
        (folder / "variables" / name).write_bytes(edits.WEIGHT)
    return folder


@pytest.fixture
def refusal(tmp_path):
    def refuse(model, *options):
        before = sorted(tmp_path.rglob("*"))
        result = run("fix", model, "-o", tmp_path / "out", *options)
        assert (result.status, result.out) == (2, "")
        assert sorted(tmp_path.rglob("*")) == before
        return result.err

    return refuse


@pytest.mark.parametrize("case", ["tf2.13-bert", "tf1.15-resnet50"])
def test_a_converted_model(refusal, case):
    assert "already" in refusal(converted(case))


@pytest.mark.parametrize("name", ["variables.index", "variables.data-00000-of-00001"])
def test_a_missing_variables_file(refusal, model, name):
    (model / "variables" / name).unlink()
    assert f"lacks variables/{name[:14]}" in refusal(model)


def test_a_model_that_is_not_there(refusal, tmp_path):
    assert "nowhere" in refusal(tmp_path / "nowhere")


def test_an_output_that_holds_something(refusal, model, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/notes.txt").write_text("mine")
    assert str(tmp_path / "out") in refusal(model)


@pytest.mark.parametrize("flag", ["-o", "--logdir"])
def test_a_folder_inside_the_model(refusal, model, flag):
    assert f"{flag} must lie outside" in refusal(model, flag, model / "inside")


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--input-shape", "absent=1,128"], "absent"),
        (["--input-shape", "one,two"], "one,two"),
        (["--signature", "absent"], "serving_default"),
        (["--precision-mode", "FP8"], "FP16"),
        (["--example", "absent.npz"], "absent.npz"),
    ],
)
def test_a_bad_option(refusal, model, options, cause):
    assert cause in refusal(model, *options)


@pytest.mark.parametrize(
    "facts, options, cause",
    [
        ({"linked": [0, 0, 0]}, [], "TensorRT"),
        ({"import_error": "No module named 'tensorflow'"}, [], "TensorFlow"),
        ({"version": "2.4.4"}, [], "needs TensorFlow 2.5 or newer"),
        ({"version": "2.9.3"}, ["--precision-mode", "INT8"], "2.10"),
    ],
)
def test_a_tensorflow_that_cannot_do_it(refusal, model, made_up_tensorflow, facts, options, cause):
    made_up_tensorflow(**facts)
    assert cause in refusal(model, *options)
