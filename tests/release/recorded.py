"""Recorded runs, read and written by docs/reference/formats.md alone."""

import io
import json
import zipfile

from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader
from tensorboard.summary.writer.record_writer import RecordWriter

import tftrt_board
from tests.release.json_shape import Shape

_MANIFEST = "tftrt_board.json"


def recorded_json(logdir, scratch):
    """The shape of the manifests that this release writes, with the names of the archives' entries."""
    lstm, built = logdir / "tf2.13-lstm", logdir / "tf2.13-mobilenet-denylist"
    tftrt_board.log_graph(scratch / "whole", lstm / "converted", lstm / "original", lstm / "convert.log")
    tftrt_board.log_graph(scratch / "built", built / "converted")
    shape = Shape()
    for folder in (scratch / "whole", scratch / "built", logdir / "measured", logdir / "failed"):
        entries = _entries(_events(folder)[-1])
        shape.add("archive", dict.fromkeys(entries, "bytes"))
        shape.add("manifest", json.loads(entries[_MANIFEST]))
    return shape.types()


def copy_with_manifest(source, target, **keys):
    *others, event = _events(source)
    entries = _entries(event)
    entries[_MANIFEST] = json.dumps({**json.loads(entries[_MANIFEST]), **keys})
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    event.summary.value[0].tensor.string_val[0] = packed.getvalue()
    target.mkdir(parents=True)
    with open(target / "events.out.tfevents.0.0.tftrt", "wb") as file:
        for each in (*others, event):
            RecordWriter(file).write(each.SerializeToString())


def _events(folder):
    (path,) = folder.glob("events.out.tfevents.*.tftrt")
    return list(LegacyEventFileLoader(str(path)).Load())


def _entries(event):
    with zipfile.ZipFile(io.BytesIO(event.summary.value[0].tensor.string_val[0])) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
