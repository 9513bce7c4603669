"""Real files with seeded changes to their structure: the command answers, and never blames itself."""

import contextlib
import functools
import io
import json
import os
import random
import zipfile

import pytest
from tensorboard.compat.proto import attr_value_pb2, meta_graph_pb2, types_pb2

from tests import command, edits
from tests.corpus import corpus
from tests.corpus_archive import ROOT
from tests.made_up_profiles import SESSION, trace
from tftrt_board.catalog import load_run
from tftrt_board.model.errors import InputError
from tftrt_board.readers.recorded import MANIFEST, read_recording

SEEDS = range(int(os.environ.get("MUTATION_SEEDS", "12")))  # raise it for a longer search
AttrValue = attr_value_pb2.AttrValue
ATTRIBUTE_VALUES = [
    AttrValue(),
    *(AttrValue(i=number) for number in (0, -1, 7, 2**62)),
    AttrValue(f=float("nan")),
    AttrValue(b=True),
    AttrValue(s=b"\xff"),
    AttrValue(type=types_pb2.DT_STRING),
    AttrValue(shape={"dim": [{"size": -7}, {"size": 2**62}]}),
    AttrValue(tensor={"dtype": types_pb2.DT_INT32, "tensor_shape": {"dim": [{"size": 2}]}}),
    AttrValue(func={"name": "absent"}),
    AttrValue(list={}),
    AttrValue(list={"i": [0, 0, 0, 0]}),
    AttrValue(list={"s": [b"x"], "shape": [{"unknown_rank": True}]}),
]
JSON_VALUES = [None, True, -1, 0, 1.5, 10**400, float("nan"), "", "\ud800", [], [[]], [None], {}, {"x": {}}]


@functools.lru_cache(maxsize=None)
def real_graph(model):
    stored = load_run(corpus(f"models/{model}/implicit")).run.model
    meta = meta_graph_pb2.MetaGraphDef(graph_def=edits.editable(stored), meta_info_def={"tags": ["serve"]})
    for key, signature in stored.signatures.items():
        for name, tensor in signature.outputs.items():
            meta.signature_def[key].outputs[name].name = tensor
    return meta.SerializeToString()


def change_attribute(owner, randomly):
    key = randomly.choice(sorted(owner.attr) or ["_output_shapes"])
    if randomly.random() < 0.2:
        owner.attr.pop(key, None)
    else:
        owner.attr[key].CopyFrom(randomly.choice(ATTRIBUTE_VALUES))


def change_graph(graph, randomly):
    nodes = edits.all_nodes(graph)
    callers = [node for node in nodes if "Call" in node.op]
    function = randomly.choice(graph.library.function)
    for owner in [*randomly.sample(nodes, 30), *edits.engines(graph), function, *function.arg_attr.values()]:
        change_attribute(owner, randomly)
    change_attribute(randomly.choice(callers), randomly)
    retyped, rewired = randomly.sample(nodes, 2)
    retyped.op = randomly.choice([randomly.choice(nodes).op, "_Arg", "_Retval", "Identity", "Merge"])
    rewired.input[:] = randomly.choices([*rewired.input, rewired.name], k=randomly.randrange(4))


def changed_json(value, randomly):
    """With one value somewhere inside replaced or removed."""
    if not isinstance(value, (dict, list)) or not value or randomly.random() < 0.05:
        return randomly.choice(JSON_VALUES)
    key = randomly.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if randomly.random() < 0.05:
        del value[key]
    else:
        value[key] = changed_json(value[key], randomly)
    return value


def assert_answers(*arguments):
    result = command.run(*arguments)
    assert result.status in (0, 2)
    assert result.out or result.err
    assert "a fault in tftrt_board" not in result.out + result.err


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("model", ["early_exit", "preprocessing"])
def test_a_changed_graph(model, seed, tmp_path):
    meta = meta_graph_pb2.MetaGraphDef.FromString(real_graph(model))
    change_graph(meta.graph_def, random.Random(seed))
    edits.save_model(tmp_path, meta)
    assert_answers("report", tmp_path)
    assert_answers("what-if", tmp_path, "--dynamic-shape", "--json")


JSON_FILES = {
    "trace": lambda: trace(SESSION),
    "timeline": corpus("profiles/session/timeline.json").read_bytes,
    "layers": (ROOT / "demo_logs/illustration/made-up.TRTEngineOp_000_001.layers.json").read_bytes,
    "layer times": (ROOT / "demo_logs/illustration/made-up.TRTEngineOp_000_001.profile.json").read_bytes,
}


@pytest.mark.parametrize("kind", JSON_FILES)
def test_changed_json(kind, tmp_path):
    for seed in range(4 * len(SEEDS)):
        changed = changed_json(json.loads(JSON_FILES[kind]()), random.Random(seed))
        (tmp_path / "changed.json").write_text(json.dumps(changed))
        assert_answers("report", tmp_path)


def recorded_parts():
    (events,) = corpus("format-1").iterdir()
    data = events.read_bytes()
    with zipfile.ZipFile(io.BytesIO(data[data.index(b"PK\3\4") :])) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.slow
def test_a_changed_manifest(tmp_path):
    parts = recorded_parts()
    for seed in range(4 * len(SEEDS)):
        manifest = changed_json(json.loads(parts[MANIFEST]), random.Random(seed))
        (tmp_path / "run.zip").write_bytes(zipped({**parts, MANIFEST: json.dumps(manifest)}))
        assert_answers("report", tmp_path)


def test_a_damaged_archive_is_refused_or_read_whole():
    data = zipped(recorded_parts())
    settings = read_recording(data).settings
    for position in range(data.index(b"PK\1\2"), len(data), 2):  # the archive's directory
        with contextlib.suppress(InputError):
            damaged = data[:position] + bytes([data[position] ^ 0x41]) + data[position + 1 :]
            assert read_recording(damaged).settings == settings


def test_a_mistake_in_reading_a_recording_is_not_called_damage(monkeypatch):
    monkeypatch.setattr("tftrt_board.readers.recorded._signature", lambda entry: entry.typo)
    with pytest.raises(AttributeError):
        read_recording(zipped(recorded_parts()))
