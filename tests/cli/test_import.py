"""`import`, `log_graph` and the recorded format."""

import gzip
import io
import json
import os
import zipfile
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_file_loader import EventFileLoader

import tftrt_board
from tests import edits
from tests.command import cached_report, numbers, report, run, run_json
from tests.corpus import converted, corpus
from tests.made_up_graphs import dense_net, graph_def
from tests.made_up_logs import NO_TENSORRT
from tftrt_board.cli.main import main
from tftrt_board.model.errors import InputError
from tftrt_board.model.run import Recording
from tftrt_board.recording import writer


def archive_in(path):
    """Read with TensorBoard's own loader, which must accept the file."""
    _, event = EventFileLoader(str(path)).Load()
    return zipfile.ZipFile(io.BytesIO(event.summary.value[0].tensor.string_val[0]))


@pytest.mark.parametrize(
    "case, original",
    [
        ("tf1.15-resnet50-no-gpu", "frozen_graph.pb"),
        ("tf2.13-float64-no-engines", "original"),
        ("tf2.13-resnet152v2", "original"),
        ("tf2.5-retinanet", "original"),
    ],
)
def test_an_imported_run_tells_all_that_its_files_do(tmp_path, case, original):
    folder = corpus(case)
    options = ["--original", folder / original, "--log", folder / "convert.log"]
    assert run("import", converted(case), "--logdir", tmp_path, *options).status == 0
    (file,), imported, direct = tmp_path.iterdir(), report(tmp_path), cached_report(folder)
    assert file.stat().st_size < 1_000_000
    for key in ("nodes_before", "reduction", "native", "flops", "tensorflow"):
        assert imported[key] == direct[key]
    assert numbers(imported) == numbers(direct)
    assert [each["title"] for each in imported["findings"]] == [each["title"] for each in direct["findings"]]


def test_no_weight_serialized_engine_or_calibration_table_is_recorded(tmp_path):
    meta = edits.meta_graph("tf2.13-mobilenet-denylist")
    for engine in edits.engines(edits.refill(meta.graph_def)):
        engine.attr["static_engine"].b = True
        engine.attr["serialized_segment"].s = engine.attr["calibration_data"].s = edits.WEIGHT * 9
    model = edits.save_model(tmp_path / "model", meta)
    archive = archive_in(tftrt_board.log_graph(tmp_path / "run", model, original=model))
    assert len(archive.namelist()) == 3
    assert not any(edits.WEIGHT in archive.read(name) for name in archive.namelist())
    assert numbers(report(tmp_path / "run")) == numbers(report(model))


def test_a_second_run_in_a_folder_loses_nothing(tmp_path):
    for case in ("tf2.13-lstm", "tf2.13-bert"):
        tftrt_board.log_graph(tmp_path / "run", converted(case))
    assert [(each["name"], each["engine_count"]) for each in run_json("report", tmp_path)["runs"]] == [
        ("run", 1),
        ("run (2)", 20),
    ]


def test_a_writer_that_is_killed_midway_leaves_earlier_runs_whole(tmp_path, monkeypatch):
    tftrt_board.log_graph(tmp_path, converted("tf2.13-lstm"))

    def die(descriptor):
        os.ftruncate(descriptor, 500)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "fsync", die)
        patch.setattr(Path, "unlink", lambda *_, **__: None)  # a killed process does not tidy up
        tftrt_board.log_graph(tmp_path, converted("tf2.13-bert"))
    assert len(list(tmp_path.iterdir())) == 2
    assert report(tmp_path)["engine_count"] == 1


def test_bad_input_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match="nowhere"):
        tftrt_board.log_graph(tmp_path, graph_def([("y", "Relu", ["nowhere"])]))
    result = run("import", converted("tf2.13-lstm"), "--logdir", tmp_path, "--log", "missing.log")
    assert (result.status, "missing.log: No such file" in result.err) == (2, True)
    folder = corpus("tf1.15-resnet50")
    with pytest.raises(InputError, match="swapped"):
        tftrt_board.log_graph(tmp_path, folder / "frozen_graph.pb", folder / "trt_graph.pb")
    assert list(tmp_path.iterdir()) == []


def test_the_smallest_recording_is_found(tmp_path):
    writer.write_recording(tmp_path, Recording(error="x"))
    assert [finding["code"] for finding in report(tmp_path)["findings"]] == ["conversion_failed"]


def test_a_later_format_asks_for_an_upgrade(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "FORMAT", 2)
    tftrt_board.log_graph(tmp_path, converted("tf2.13-lstm"))
    assert "upgrade tftrt_board" in run_json("report", tmp_path)["notices"][0]["message"]


def test_the_run_that_was_recorded_in_format_1_opens_whole():
    """Never record this file again. Its models and log are real; its asset, note and times are made up."""
    folder = corpus("format-1")
    assert json.loads(archive_in(next(folder.iterdir())).read("tftrt_board.json"))["format"] == 1
    recorded = report(folder)
    assert (recorded["nodes_before"], recorded["nodes_after"], recorded["ops_in_engines"]) == (725, 12, 153)
    assert {op["reason"]["converter_message"] for op in recorded["native"]} == {
        "Denylisted with the env var TF_TRT_OP_DENYLIST"
    }
    assert recorded["engines"][0]["built_for"] == [[[8, 96, 96, 3]]]
    assert recorded["settings"]["op_denylist"] == ["Pad"]
    assert recorded["measurements"] == [
        {"label": "converted", "first_ms": 900.0, "median_ms": 2.5, "calls": 50}
    ]
    assert (recorded["preview"], recorded["tensorflow"]["version"]) == (True, "2.13")
    assert "Made-up asset and times" in run("report", folder).out


def test_a_gzipped_log_is_recorded_as_its_text(tmp_path):
    log = tmp_path / "convert.log.gz"
    log.write_bytes(gzip.compress(corpus("tf2.13-lstm/convert.log").read_bytes()))
    logdir = tmp_path / "logs"
    assert main(["import", str(converted("tf2.13-lstm")), "--log", str(log), "--logdir", str(logdir)]) == 0
    assert "log" in {op["reason"]["evidence"] for op in run_json("report", logdir)["runs"][0]["native"]}


@pytest.mark.parametrize(
    "line",
    [NO_TENSORRT, "TF-TRT Warning: Could not find TensorRT", NO_TENSORRT.replace(": W", ": W " + "x" * 300)],
)
def test_one_line_is_a_logs_text(tmp_path, line):
    tftrt_board.log_graph(tmp_path, dense_net(), log=line)
    assert "tensorrt_missing" in [finding["code"] for finding in report(tmp_path)["findings"]]


@pytest.mark.parametrize("path", ["convert.lgo", "my TensorRT runs/TF-TRT convert.log", "TRTEngineOp_0.txt"])
def test_a_mistyped_log_path_is_named(tmp_path, path):
    with pytest.raises(InputError, match=f"{path}: No such file"):
        tftrt_board.log_graph(tmp_path, dense_net(), log=path)
