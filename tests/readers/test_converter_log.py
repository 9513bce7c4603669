"""Real logs as people save them. Run-time lines and the oldest formats are made up."""

import json

import pytest

from tests.corpus import corpus, expected
from tftrt_board.model import limits
from tftrt_board.model.errors import InputError
from tftrt_board.model.log import Sign
from tftrt_board.readers.converter_log import read_logs
from tftrt_board.readers.text import decode

CASE = "tf2.13-retinanet"
PREFIX = "2023-08-01 10:00:00.000000: W tensorflow/compiler/tf2tensorrt/kernels/trt_engine_op.cc:936] "


def real(case=CASE):
    return corpus(f"{case}/convert.log").read_text()


def each_line(edit):
    return lambda text: "\n".join(edit(line) for line in text.split("\n")).encode()


def facts(log):
    return (
        {name: (each.message, each.quote.line) for name, each in log.rejected.items()},
        [(segment.root, segment.nodes, bool(segment.too_small)) for segment in log.segments],
        [row[:3] for row in log.op_report],
        [each[:4] for each in log.replacements],
        log.cap[:3],
    )


def test_a_verbose_log_gives_each_message_with_its_line():
    (log,), lines = read_logs(real(), "log"), real().split("\n")
    for name, message in expected(CASE)["rejected"].items():
        assert log.rejected[name].message == message
        assert f"(Op name: {name})" in lines[log.rejected[name].quote.line - 1]
    assert log.engine_names == set(expected(CASE)["engines"])


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), id="notepad"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode("utf-16"), id="powershell"),
        pytest.param(lambda text: text.replace("\n", "\r").encode(), id="carriage returns"),
        pytest.param(
            lambda text: b"\xff\x00\x93 " + text.encode().replace(b"\n", b"\n\x80\x00"), id="stray bytes"
        ),
        pytest.param(each_line(lambda line: f"\x1b[1;33m{line}\x1b[0m  "), id="colours"),
        pytest.param(each_line(lambda line: f"trainer-1  | 2023-08-01T10:00:00.1Z {line}"), id="compose"),
        pytest.param(each_line(lambda line: f"[1,0]<stderr>:{line}"), id="mpi"),
        pytest.param(
            each_line(lambda line: f"#033[34m{line}#033[0m#015".replace("\t", "#011")), id="sagemaker"
        ),
        pytest.param(each_line(lambda line: f" 50%|##  | 1/2\r{line}"), id="progress bar"),
        pytest.param(
            each_line(lambda line: json.dumps({"log": line + "\n", "stream": "stderr"})), id="docker"
        ),
    ],
)
def test_a_log_reads_the_same_however_it_was_saved(save):
    assert [facts(log) for log in read_logs(decode(save(real())), "log")] == [
        facts(read_logs(real(), "log")[0])
    ]


def test_several_conversions_in_one_file_are_told_apart():
    cases = [
        "tf1.15-resnet50-no-gpu",
        CASE,
        "tf2.13-float64-no-engines",
        "tf1.15-resnet50",
        "tf2.13-mobilenet",
    ]
    logs = read_logs("Epoch 1/5\n".join(map(real, cases)), "log")
    assert [len(log.engine_names) for log in logs] == [50, 4, 0, 1, 1]
    assert [Sign.VERSION_MISMATCH in log.signs for log in logs] == [True, False, False, True, False]


def test_interleaved_ranks_are_told_apart():
    lines = (f"[1,{rank}]<stderr>:{line}" for line in real().split("\n") for rank in (0, 1))
    first, second = read_logs("\n".join(lines), "log")
    assert facts(first)[1:] == facts(second)[1:] == facts(read_logs(real(), "log")[0])[1:]


@pytest.mark.parametrize("header", ["OP Name|Reason|Count", "op name|reason|count"])
def test_the_detailed_reports_file(header):
    (log,) = read_logs(
        f'{header}\r\nPad|The input "x" for Pad must be a constant|4\r\n\r\nNoOp|No|2\r\n', "r.csv"
    )
    assert [row[:3] for row in log.op_report] == [
        ("Pad", 4, 'The input "x" for Pad must be a constant'),
        ("NoOp", 2, "No"),
    ]


@pytest.mark.parametrize(
    "line, replacement",
    [
        ('subgraph conversion error for subgraph_index:3 due to: "Unimplemented: Require 4 dims" '
'SKIPPING......( 7 nodes)', (None, 3, 7, "Require 4 dims")),
        ("Engine creation for segment 2, composed of 5 nodes failed: Internal: No. "
"Skipping...", (None, 2, 5, "No")),
        ("Engine a/my_trt_op_1 creation for segment 1, composed of 9 nodes "
"succeeded.", ("a/my_trt_op_1", 1, 9, None)),
        ("TensorRT node TRTEngineOp_4 added for segment 4 consisting of 3 nodes failed: Internal: "
"No. Fallback to TF...", ("TRTEngineOp_4", 4, 3, "No")),
        ("Cannot replace segment 0 consisting of 3 nodes by TRTEngineOp_0 (keeping original "
"segment).", ("TRTEngineOp_0", 0, 3, "no reason given")),
        ("Cannot replace segment 1 consisting of 4 nodes by TRTEngineOp_0_1 reason: No inputs "
"(keeping original segment).", ("TRTEngineOp_0_1", 1, 4, "No inputs")),
    ],
)  # fmt: skip
def test_replacement_lines_of_every_era(line, replacement):
    assert [each[:4] for each in read_logs(PREFIX + line, "log")[0].replacements] == [replacement]


@pytest.mark.parametrize(
    "line, kind, engine",
    [
        ("Engine buffer is full. buffer limit=1, current entries=8,, requested "
"batch=300", "batch_exceeded", None),
        ("Failed to get engine batch, running native segment for a/my_trt_op_0", "fallback", "my_trt_op_0"),
        ("Engine retrieval for batch size 9 failed. Running native segment for "
"TRTEngineOp_1", "fallback", "TRTEngineOp_1"),
        ("Failed to execute engine, retrying with native segment for "
"TRTEngineOp_1", "fallback", "TRTEngineOp_1"),
        ("Failed to execute engine: INTERNAL: x Retrying with native segment for "
"Call/E_1", "fallback", "E_1"),
        ("Running native segment forE_1 due to failure in verifying input shapes: rank", "fallback", "E_1"),
        ("Engine creation for E_1 failed. The native segment will be used instead. "
"Reason: x", "fallback", "E_1"),
        ("Found no engine in cache matching input shapes. Not building a new engine", "fallback", None),
        ("Building a new TensorRT engine for import/E_1 input shapes: [[1,3]]", "build", "E_1"),
        ("Building a new TensorRT engine for E_1 with batch size 4", "build", "E_1"),
    ],
)  # fmt: skip
def test_runtime_lines_of_every_era(line, kind, engine):
    assert [event[:2] for event in read_logs(PREFIX + line, "log")[0].runtime] == [(kind, engine)]


def test_a_runtime_line_goes_to_the_conversion_that_made_its_engine():
    line = "Failed to execute engine, retrying with native segment for resnet_model/TRTEngineOp_0"
    logs = read_logs(real("tf1.15-resnet50") + real() + line, "log")
    assert [len(log.runtime) for log in logs] == [1, 0]


def test_text_that_only_mentions_tensorrt_is_no_log():
    assert read_logs("# Notes\nWe use TensorRT and TF-TRT; see TRTEngineOp.\n", "notes.md") == []


def test_only_the_block_that_a_line_counts_is_dropped():
    (log,) = read_logs(real(), "log")
    assert sum(not segment.too_small for segment in log.segments) == log.candidate_segments


def test_a_log_of_too_many_lines_or_conversions_is_refused():
    for text in ("\n" * (limits.MAX_LOG_LINES + 1), "Number of TensorRT candidate segments: 0\n" * 2000):
        with pytest.raises(InputError, match="limit"):
            read_logs(text, "log")
