"""Each bad file, made up or a real one damaged, gives a notice while the other runs still show."""

import os
import shutil
import zipfile

import pytest

from tests import edits
from tests.command import run, run_json
from tests.corpus import converted, corpus
from tftrt_board.catalog import Catalog
from tftrt_board.model import limits
from tftrt_board.readers import wire

SAVED = (converted("tf2.13-lstm") / "saved_model.pb").read_bytes()
FROZEN = corpus("tf1.15-resnet50/trt_graph.pb").read_bytes()
ONNX = b"\x08\x08" + wire.encode_sized(2, b"tf2onnx") + wire.encode_sized(7, bytes(99))


@pytest.fixture
def logdir(tmp_path):
    (tmp_path / "good.pb").write_bytes(FROZEN)
    return tmp_path


def notices(logdir):
    result = run_json("report", logdir)
    assert [each["name"] for each in result["runs"]] == ["good.pb"]
    return {notice["path"]: notice["message"] for notice in result["notices"]}


BAD_FILES = [
    ("saved_model.pb", b"", "empty"),
    ("saved_model.pb", SAVED[:30_000], "truncated"),
    ("saved_model.pb", SAVED[:40], "truncated"),
    ("saved_model.pb", b"<html>404</html>", "damaged"),
    ("saved_model.pb", b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "Git LFS"),
    ("cut.pb", FROZEN[:-100], "truncated"),
    ("flipped.pb", b"\x0f" + FROZEN[1:], "damaged"),
    ("graph.pbtxt", b'node { name: "a" op: "Relu" input: ', "does not parse"),
    ("events.out.tfevents.1.host", b"garbage" * 9, "damaged"),
]
OTHER_MODELS = [
    ("model.onnx", ONNX, "ONNX"),
    ("model.pb", ONNX, "ONNX"),
    ("model.bin", b"\x1c\0\0\0TFL3" + bytes(99), "TFLite"),
    ("model.h5", b"\x89HDF\r\n\x1a\n" + bytes(99), "Keras"),
    ("model.keras", b"PK\x03\x04" + bytes(99), "Keras"),
]


@pytest.mark.parametrize(
    "name, content, cause", BAD_FILES, ids=[f"{name}-{cause}" for name, _, cause in BAD_FILES]
)
def test_a_bad_file_is_named_with_its_cause(logdir, name, content, cause):
    (logdir / "bad").mkdir()
    (logdir / "bad" / name).write_bytes(content)
    assert cause in notices(logdir)[f"bad/{name}"]
    assert run("report", logdir / "bad").status == 2


@pytest.mark.parametrize("name, content, cause", OTHER_MODELS, ids=[name for name, _, _ in OTHER_MODELS])
class TestAModelOfAnotherKind:
    def test_gets_a_quiet_notice(self, logdir, name, content, cause):
        (logdir / name).write_bytes(content)
        (notice,) = Catalog({"": logdir}).listing().notices
        assert (notice.path, cause in notice.message, notice.is_problem) == (name, True, False)
        assert cause in run("report", logdir / name).err

    def test_cannot_be_reported_on(self, tmp_path, name, content, cause):
        (tmp_path / name).write_bytes(content)
        assert run("report", tmp_path / name).status == 2


def test_unrelated_files_are_passed_over_in_silence(logdir):
    unrelated = {
        "notes.md": b"We tried TensorRT.",
        "config.json": b'{"Layers": 3}',
        "empty.log": b"",
        "label_map.pbtxt": b'item { id: 1 name: "cat" }',
        "other.pb": b"\x08\x01\x10\x02",
        "picture.png": b"\x89PNG" + bytes(range(256)),
        "data.tfrecord": edits.records.frame(b"\x0a\x03abc"),
        "plugins/profile/run/host.kernel_stats.pb": b"",
    }
    for name, content in unrelated.items():
        (logdir / name).parent.mkdir(parents=True, exist_ok=True)
        (logdir / name).write_bytes(content)
    edits.write_events(logdir / "train", edits.scalars(99))
    with zipfile.ZipFile(logdir / "code.zip", "w") as archive:
        archive.writestr("train.py", "pass")
    os.mkfifo(logdir / "pipe.pb")
    assert notices(logdir) == {}


def test_symbolic_links_that_loop_or_dangle(logdir):
    (logdir / "a").mkdir()
    (logdir / "a" / "up").symlink_to(logdir)
    (logdir / "self").symlink_to(logdir / "self")
    (logdir / "gone.pb").symlink_to(logdir / "nothing")
    found = notices(logdir)
    assert (
        "loop" in found["a/up"],
        "symbolic links" in found["self"],
        "No such file" in found["gone.pb"],
    ) == (True,) * 3


def test_a_linked_folder_is_followed(tmp_path):
    (tmp_path / "link").symlink_to(converted("tf2.13-lstm"))
    assert [each["name"] for each in run_json("report", tmp_path)["runs"]] == ["link"]


def test_an_unreadable_folder(logdir, monkeypatch):
    (logdir / "locked").mkdir()
    scandir = os.scandir

    def refuse(path):  # permissions do not stop root, who may be running the tests
        if path.endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    assert notices(logdir) == {"locked": "cannot be listed: Permission denied"}


def test_input_past_a_size_limit_is_refused_unread(logdir):
    heads = {"huge.pb": FROZEN, "huge.log": corpus("tf2.13-bert/convert.log").read_bytes()}
    for name, head in heads.items():
        with open(logdir / name, "wb") as sparse:
            sparse.write(head)
            sparse.truncate(limits.MAX_MODEL_BYTES + 1)
    assert {name: "over the limit" in message for name, message in notices(logdir).items()} == dict.fromkeys(
        heads, True
    )


def test_a_missing_path_and_a_flag_that_names_nothing_useful(logdir):
    missing = run("report", logdir / "nothing")
    assert (missing.status, "No such file" in missing.err) == (2, True)
    assert run("report", logdir, "--log", logdir / "nothing", "--fail-on", "runtime_fallback").status == 2
    (logdir / "notes.txt").write_text("hello")
    assert "holds no log" in run("report", logdir / "good.pb", "--log", logdir / "notes.txt").err


def test_a_raw_engine_gets_its_command_and_no_error(tmp_path):
    (tmp_path / "my model.engine").write_bytes(b"ptrt" + bytes(99))
    result = run("report", tmp_path)
    assert (result.status, "trtexec --loadEngine='" in result.err) == (0, True)


def test_an_archive_that_is_named_to_the_command_is_told_its_cause(tmp_path):
    archive = shutil.make_archive(str(tmp_path / "run"), "zip", converted("tf2.13-lstm"))
    for arguments in ([archive], [converted("tf2.13-lstm"), "--log", archive]):
        (notice,) = run_json("report", *arguments)["notices"]
        assert (notice["path"], "unpack it" in notice["message"]) == (archive, True)
