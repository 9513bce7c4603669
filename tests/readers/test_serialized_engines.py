"""Layers' names from a serialized engine's bytes. The engines are made up, except the two public ones."""

import io
import random
import tracemalloc

import pytest

from tests.corpus import public
from tests.made_up_serialized_engines import FUSED, LAYERS, VERSIONS, engine_of_unknown_layout, tagged_engine
from tftrt_board.model.engine_layers import SerializedOrigin
from tftrt_board.readers import chunks, wire
from tftrt_board.readers.models import read_serialized_engines
from tftrt_board.readers.serialized_engines import read_layers


def read(engine):
    stream = io.BytesIO(b"before" + engine + b"after")
    return read_layers(stream, wire.Span(6, 6 + len(engine)), "engine", SerializedOrigin())


def names(engine):
    return [layer.name for layer in read(engine).layers]


def public_engines():
    return dict(read_serialized_engines(public("trt-graph/serving-half-plus-two-2019")))


@pytest.mark.parametrize("version", VERSIONS)
def test_layers_are_told_from_tensors_whatever_their_names(version):
    layers = ["t0", "卷积 + relu", "t0", *LAYERS]
    assert names(tagged_engine(layers, version)) == layers


def test_real_serialized_engines_of_tensorrt_5_give_their_layers_in_order():
    kinds = ["Constant", "ElementWise"] * 4
    expected = [f"(Unnamed Layer* {number}) [{kind}]" for number, kind in enumerate(kinds)]
    assert {name: names(engine) for name, engine in public_engines().items()} == {
        "TRTEngineOp_0": expected,
        "TRTEngineOp_1": expected[:4],
    }


def test_copies_of_tensors_are_counted_apart():
    export = read(tagged_engine(["conv", "a copy", "b copy"]))
    assert (len(export.layers), export.serialized.unlisted_copies) == (1, 2)


def test_a_name_is_found_once_wherever_a_chunk_ends(monkeypatch):
    for size in range(64, 120):
        monkeypatch.setattr(chunks, "CHUNK_BYTES", size)
        assert names(tagged_engine(LAYERS)) == names(engine_of_unknown_layout(LAYERS)) == LAYERS


def test_weights_that_look_like_names_are_no_layers():
    weights = engine_of_unknown_layout(["TRTEngineOp_0/weights:CONSTANT"]) + b"conv + relu" * 99
    assert names(tagged_engine(LAYERS, weights=weights)) == LAYERS
    assert names(b"ptrt" + bytes(20) + FUSED.encode() * 99) == []


@pytest.mark.parametrize("count", [0, 2, 4, 2**31])
def test_a_count_that_does_not_agree_gives_nothing(count):
    assert names(tagged_engine(LAYERS, count=count)) == []


@pytest.mark.parametrize("version", VERSIONS)
def test_a_cut_serialized_engine_gives_nothing(version):
    engine = tagged_engine(LAYERS, version)
    assert not any(names(engine[:size]) for size in range(len(engine)))


@pytest.mark.parametrize("version", VERSIONS)
def test_a_damaged_byte_gives_all_of_the_layers_or_none(version):
    engine = tagged_engine(LAYERS, version)
    for at in range(len(engine)):
        assert names(engine[:at] + bytes([engine[at] ^ 0x80]) + engine[at + 1 :]) in ([], LAYERS), at


@pytest.mark.parametrize("version", ["7.1", "8.0"])
def test_a_checksum_catches_a_changed_name(version):
    assert names(tagged_engine(["conv"], version).replace(b"conv", b"cony")) == []


def test_a_damaged_or_cut_real_serialized_engine_gives_no_other_names():
    engine = public_engines()["TRTEngineOp_1"]
    whole = names(engine)
    for at in range(len(engine)):
        assert names(engine[:at]) == []
        assert names(engine[:at] + bytes([engine[at] ^ 0x80]) + engine[at + 1 :]) in ([], whole), at


def test_random_bytes_give_nothing():
    draw = random.Random(0)
    for start in (b"", b"ptrt", b"ftrt", b"\0\x10\0\0\0\0\0\0\x1c\0\0\0\0\0\0\0"):
        for alphabet in (range(256), b"\0\0\0\x01\x07\x08\x0c\x80a"):
            assert names(start + bytes(draw.choices(alphabet, k=4096 - len(start)))) == []


def test_an_unknown_layout_gives_only_names_that_no_tensor_has():
    tensors = [
        "model/conv/Conv2D",
        f"Reformatted Input Tensor 0 to {FUSED}",
        "(Unnamed Layer* 0) [Shuffle]_output",
    ]
    engine = engine_of_unknown_layout([*tensors, *LAYERS])
    assert names(engine) == LAYERS
    assert names(engine[:-300]) == []
    # Here the other layers have their tensors' names, so the list would not be whole.
    assert names(engine_of_unknown_layout([*tensors, "(Unnamed Layer* 0) [Shuffle]"])) == []


def test_memory_does_not_grow_with_the_serialized_engine(tmp_path):
    (tmp_path / "engine").write_bytes(tagged_engine(LAYERS, weights=bytes(32 << 20)))
    tracemalloc.start()
    with open(tmp_path / "engine", "rb") as stream:
        export = read_layers(stream, wire.whole(stream), "engine", SerializedOrigin())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(export.layers) == 3 and peak < 5 << 20
