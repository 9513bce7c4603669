import shlex
import shutil

import pytest
from tensorboard.compat.proto import graph_pb2

from tests import edits
from tests.corpus import converted, public
from tests.made_up_profiles import CASE, ENGINE
from tftrt_board.catalog import Catalog
from tftrt_board.cli.main import main
from tftrt_board.readers.engine_layers import is_serialized_engine
from tftrt_board.readers.records import frame


def extract(model, folder):
    status = main(["extract", str(model), "-o", str(folder)])
    return status, {path.name: path.read_bytes() for path in folder.glob("*")}


def test_real_static_engines_are_written_whole(tmp_path):
    status, written = extract(public("trt-graph/serving-half-plus-two-2019"), tmp_path)
    assert (status, sorted(map(len, written.values()))) == (0, [2880, 5352])
    assert all(map(is_serialized_engine, written.values()))


def test_each_serialized_engine_of_a_made_up_asset_gets_a_file_and_a_command(tmp_path, capsys):
    model = tmp_path / "model"
    (model / "assets").mkdir(parents=True)
    shutil.copy(converted(CASE) / "saved_model.pb", model)
    (model / "assets" / f"trt-serialized-engine.{ENGINE}").write_bytes(
        frame(b"\x12\x03one") + frame(b"\x12\x03two")
    )
    folder = tmp_path / "it's $(here)"
    assert extract(model, folder) == (0, {f"{ENGINE}.engine": b"one", f"{ENGINE}.2.engine": b"two"})
    command = shlex.split(capsys.readouterr().out.splitlines()[-1])
    assert command[:2] == ["trtexec", f"--loadEngine={folder}/{ENGINE}.2.engine"]


def test_an_engines_name_cannot_choose_the_folder(tmp_path):
    graph = graph_pb2.GraphDef()
    graph.node.add(name="../..\\..;x", op="TRTEngineOp").attr["serialized_segment"].s = b"ftrt\0data"
    (tmp_path / "graph.pb").write_bytes(graph.SerializeToString())
    assert extract(tmp_path / "graph.pb", tmp_path / "out") == (0, {"______x.engine": b"ftrt\0data"})


def test_a_model_with_no_built_engine_says_how_to_build_one(tmp_path, capsys):
    assert extract(converted(CASE), tmp_path) == (2, {})
    assert "converter.build()" in capsys.readouterr().err


def test_a_serialized_engine_in_a_logdir_gets_its_command(tmp_path):
    (tmp_path / "model.plan").write_bytes(b"ftrt" + bytes(100))
    (notice,) = Catalog({"": str(tmp_path)}).listing().notices
    assert "trtexec --loadEngine=" in notice.message


@pytest.mark.parametrize(
    "case, engine, options, has_layer_info, batch",
    [
        ("tf2.13-mobilenet", "TRTEngineOp_000_000", [], True, ["--batch=8"]),
        ("tf2.13-mobilenet", "TRTEngineOp_000_000", ["--tensorrt", "8.0.1"], False, ["--batch=8"]),
        ("tf2.13-bert-dynamic", "TRTEngineOp_000_000", [], True, []),
        ("tf2.5-retinanet", "TRTEngineOp_0_0", [], False, ["--batch=8"]),
        ("tf2.5-retinanet", "TRTEngineOp_0_0", ["--tensorrt", "8.2"], True, ["--batch=8"]),
    ],
)
def test_the_flags_fit_the_tensorrt_and_the_batch_mode(
    tmp_path, capsys, case, engine, options, has_layer_info, batch
):
    model = edits.copy(converted(case), tmp_path / "model")
    edits.write_asset(model, engine, (8, 96, 96, 3))
    assert main(["extract", str(model), "-o", str(tmp_path / "out"), *options]) == 0
    command = capsys.readouterr().out.splitlines()[-1]
    assert ("--exportLayerInfo" in command) == ("--profilingVerbosity" in command) == has_layer_info
    assert [word for word in command.split() if word.startswith("--batch")] == batch
