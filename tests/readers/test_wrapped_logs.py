"""Real and made-up logs, wrapped as terminals and forums wrap them."""

import textwrap

import pytest

from tests.corpus import corpus
from tests.readers.wrapped_logs import WRAPS, facts_of, wrapped
from tftrt_board.readers.converter_log import read_logs

PREFIX = "2023-08-01 10:00:00.000000: W tensorflow/compiler/tf2tensorrt/kernels/trt_engine_op.cc:936] "


def facts(text):
    (log,) = read_logs(text, "log")
    return facts_of(log)


@pytest.mark.parametrize("wrap", WRAPS)
@pytest.mark.parametrize("case", ["tf2.13-lstm", "tf2.13-float64-no-engines", "tf1.15-resnet50"])
def test_a_real_log_reads_the_same_when_wrapped(case, wrap):
    text = corpus(f"{case}/convert.log").read_text()
    for width in (60, 72, 80, 100, 120, 132, 191):
        assert facts(wrapped(text, wrap, width)) == facts(text), width


@pytest.mark.parametrize("wrap", WRAPS)
@pytest.mark.parametrize(
    "path",
    [
        "built-at-run-time/run.log",
        "empty-batch/run.log",
        "no-gpu-traceback/convert.log",
        "no-tensorrt-traceback/convert.log",
        "not-built-at-save/run.log",
        "old-names-version/run.log",
        "tensorrt-error-dropped/run.log",
    ],
)
def test_a_short_log_reads_the_same_at_every_width(path, wrap):
    text = corpus(f"faults/{path}").read_text()
    for width in range(40, 200):
        assert facts(wrapped(text, wrap, width)) == facts(text), width


def test_one_line_is_joined_among_longer_ones():
    text = "x " * 200 + "\n" + corpus("faults/wrapped-line/run.log").read_text()
    ((event,),) = [log.runtime for log in read_logs(text, "log")]
    assert (event.engine, event.batch, event.quote.line) == ("TRTEngineOp_0", 4, 2)


@pytest.mark.parametrize(
    "output", ["Done", "step 1 took 3 ms", "100 images", "1/1 [=====] - 0s", "loss: 0.1"]
)
def test_other_output_is_not_taken_for_the_rest_of_a_line(output):
    line = "Failed to execute engine, retrying with native segment for TRTEngineOp_1"
    (log,) = read_logs(f"{PREFIX}{line}\n{output}\n" * 20, "log")
    assert {(event.engine, event.quote.text) for event in log.runtime} == {("TRTEngineOp_1", line)}


@pytest.mark.parametrize(
    "paste",
    [
        pytest.param(lambda text: textwrap.indent(text, "> "), id="quoted"),
        pytest.param(lambda text: text.replace("_", "\\_").replace("]", "\\]"), id="markdown"),
        pytest.param(lambda text: text.replace(">", "&gt;"), id="html"),
        pytest.param(lambda text: text.replace(" ", "\N{NO-BREAK SPACE}"), id="from a web page"),
        pytest.param(lambda text: text.replace("\n20", "\n" + "\b" * 20_000 + "20"), id="backspaces"),
        pytest.param(lambda text: text.replace("\n20", " 20"), id="lost line breaks"),
    ],
)
def test_a_pasted_log_reads_the_same(paste):
    text = corpus("tf2.13-mobilenet/convert.log").read_text()
    assert facts(paste(text)) == facts(text)
