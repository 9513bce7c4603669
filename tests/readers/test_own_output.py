"""What tftrt-board prints and saves quotes logs, and is not one."""

import json
import shutil
import textwrap

import pytest

from tests.command import report, run
from tests.corpus import CASES, corpus
from tests.readers.kept_logs import read_file, real_log
from tests.readers.wrapped_logs import WRAPS, facts_of, wrapped
from tftrt_board.model.run import FINDING_CODES

RUNS = [
    "tf2.13-lstm",
    "tf2.13-lstm/convert.log",
    "tf2.13-float64-no-engines",
    "faults/empty-batch",
    "faults/linked-zero",
    "faults/no-gpu-traceback",
    "faults/no-tensorrt-traceback",
    "faults/tensorrt-error-dropped",
]
COMMANDS = [
    "report",
    "report --markdown",
    "report --json",
    "report --script",
    f"report --min-coverage 100 --fail-on {','.join(FINDING_CODES)}",
    "what-if --dynamic-shape",
    "compare",
    "compare --json",
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "notes"


@pytest.mark.parametrize("case", RUNS)
def test_what_a_command_prints(path, case):
    for command in COMMANDS:
        _, out, err = run(*command.split(), corpus(case))
        forms = [out, err, err + out, out + err, out.encode("utf-16")]
        forms += [wrapped(err + out, wrap, 80) for wrap in WRAPS]
        if "--json" in command and out:
            forms += [json.dumps(json.loads(out), indent=2), json.dumps(json.loads(out), separators=",:")]
        for form in forms:
            assert read_file(path, form) == [], command


@pytest.mark.parametrize("suffix", [".html", ".dot"])
def test_an_export(path, suffix):
    assert run("export", corpus("tf2.13-float64-no-engines"), "-o", path.with_suffix(suffix)).status == 0
    assert read_file(path, path.with_suffix(suffix).read_bytes()) == []


@pytest.mark.parametrize("saved", sorted((CASES / "released-output").iterdir()), ids=lambda saved: saved.name)
def test_what_the_first_release_printed(path, saved):
    assert read_file(path, saved.read_bytes()) == []


def test_a_made_up_table_in_the_form_that_the_tab_saves(path):
    row = '"TRTEngineOp_0","Engine creation for TRTEngineOp_0 failed",3\r\n'
    assert read_file(path, '\ufeff"Engine","Failure","Line"\r\n' + row) == []


def test_a_log_that_another_program_saved_as_a_table(path):
    rows = "".join(f'"host","{line}"\r\n' for line in real_log("tf2.13-mobilenet").splitlines())
    assert read_file(path, '"Source","Message"\r\n' + rows)[0].engine_names == {"TRTEngineOp_000_000"}


def test_a_saved_report_does_not_displace_the_log(tmp_path):
    folder = shutil.copytree(corpus("tf2.13-lstm"), tmp_path / "run", copy_function=shutil.copyfile)
    folder.chmod(0o755)
    before = report(folder)
    (folder / "notes.md").write_bytes(run("report", folder, "--markdown").out.encode())
    assert report(folder) == before


@pytest.mark.parametrize("order", ["{log}\nWhy?\n{ours}", "{ours}\nThe log:\n```\n{log}```"])
@pytest.mark.parametrize("flags", [[], ["--markdown"], ["--json"]])
def test_a_post_with_a_report_and_a_real_log_is_that_log(path, order, flags):
    log, ours = real_log("tf2.13-lstm"), run("report", corpus("tf2.13-float64-no-engines"), *flags).out
    (posted,), (alone,) = read_file(path, order.format(log=log, ours=ours)), read_file(path, log)
    assert (facts_of(posted), posted.signs.keys()) == (facts_of(alone), alone.signs.keys())


@pytest.mark.parametrize("command", COMMANDS)
def test_a_terminal_capture_of_a_conversion_and_then_a_command_is_that_log(path, command):
    log = real_log("tf2.13-lstm") + f"$ tftrt-board {command}\n"
    _, out, err = run(*command.split(), corpus("faults/no-gpu-traceback"))
    assert read_file(path, log + err + out) == read_file(path, log) != []


def test_our_error_is_not_the_rest_of_the_logs_last_message(path):
    log = "Failed to execute engine, retrying with native segment for my_trt_op\n"
    assert read_file(path, log + "tftrt-board: this run has no original beside it\n") == read_file(path, log)


@pytest.mark.parametrize(
    "error",
    [
        "ValueError: Specified device is not a GPU: /job:localhost/replica:0/task:0/device:CPU:0\n",
        "ImportError: libnvinfer.so.8: cannot open shared object file: No such file or directory\n",
        "NotFoundError: Op type not registered 'TRTEngineOp' in binary running on host\n",
    ],
)
@pytest.mark.parametrize(
    "ours",
    [
        "tftrt-board: The converter fails on the rewritten model: ",
        "tftrt-board: TensorFlow is installed, but does not import: ",
        "Rewriting the model\ntftrt-board: TensorFlow cannot load net: ",
        "  net/fp16: the conversion failed: ",
    ],
)
def test_a_made_up_error_of_ours_that_quotes_tensorflow(path, ours, error):
    assert read_file(path, error) != []
    assert read_file(path, ours + error) == []


def test_one_real_line_with_our_name_before_it_is_read(path):
    line = next(line for line in real_log("tf2.13-lstm").splitlines() if "Replaced segment" in line)
    assert read_file(path, f"tftrt-board: {line}") == read_file(path, line) != []


@pytest.mark.parametrize(
    "name", ["tf2.13-lstm/convert.log", "faults/no-gpu-traceback/convert.log", "faults/wrapped-line/run.log"]
)
def test_a_log_with_our_name_before_each_line_reads_as_the_clean_one(path, name):
    log = corpus(name).read_text()
    assert read_file(path, textwrap.indent(log, "tftrt-board: ")) == read_file(path, log) != []
