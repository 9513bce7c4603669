import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.corpus import public
from tests.made_up_layer_exports import CONSOLE, STAMP, exports, layer, layer_info, layer_times
from tftrt_board.advice.findings import layer_findings
from tftrt_board.measured.engine_layers import layers_graph
from tftrt_board.model.errors import InputError
from tftrt_board.model.run import Run
from tftrt_board.readers.engine_layers import MARKERS, fields, is_serialized_engine, read_engine_exports
from tftrt_board.readers.text import decode
from tftrt_board.views.panels.engine_layers import layer_lines, layers_comparison, layers_view

ONE_LINE = (
    "Name: a, b, LayerType: kgen, Inputs: [ "
    "{ Name: x, Location: Device, Dimensions: [-1,8], Format/Datatype: Half }], Outputs: [], TacticName: , "
    "StreamId: 0, Metadata: [ONNX Layer: a]\x1e[ONNX Layer: b]\n"
)


def public_files(folder):
    return {path.name: decode(path.read_bytes()) for path in sorted(public(folder).iterdir())}


@pytest.mark.parametrize(
    "folder, count, total_ms, detailed",
    [
        ("engine-json/trex-mobilenet-qat", 73, 0.4704, True),
        ("engine-json/trex-tf-resnet-fp16", 86, 4.27, True),
        ("engine-json/trex-tf-resnet-fp32", 103, 12.4, True),
        ("engine-json/trex-names-only-trainstation", 86, 403.8, False),
        ("engine-json/cookbook-mnist-detailed", 9, None, True),
        ("engine-json/cookbook-mnist-names-only", 15, None, False),
        ("trtexec-log/cookbook-dumplayerinfo", 9, None, True),
        ("trtexec-log/cookbook-dumpprofile", 15, 0.0833, False),
        ("trtexec-log/cookbook-engine-inspector", 26, None, True),
        ("trtexec-log/cookbook-engine-inspector-trt8", 11, None, True),
    ],
)
def test_each_public_folder_is_one_engine(folder, count, total_ms, detailed):
    files = public_files(folder)
    (export,) = exports(files)
    assert (len(export.layers), export.is_detailed) == (count, detailed)
    assert export.total_ms == (total_ms and pytest.approx(total_ms, rel=0.005))
    assert any(marker in files[export.path] for marker in MARKERS)


def test_a_public_console_dump_equals_its_json():
    (printed,) = exports(public_files("trtexec-log/cookbook-dumplayerinfo"))
    (written,) = exports(public_files("engine-json/cookbook-mnist-detailed"))
    assert printed.bindings == written.bindings
    # They come from two builds, which chose some tactics differently.
    assert [each[:4] for each in printed.layers] == [each[:4] for each in written.layers]
    assert (printed.layers[0].tactic, printed.layers[0].metadata) == written.layers[0][4:6]
    assert printed.layers[0].attrs["Weights"] == written.layers[0].attrs["Weights"]


def test_two_public_engines_in_one_folder_find_their_own_profiles():
    files = {}
    for precision, names in (("fp16", "ad"), ("fp32", "cb")):
        folder = public_files(f"engine-json/trex-tf-resnet-{precision}")
        files.update(zip(names, (folder[f"resnet.onnx.engine.{kind}.json"] for kind in ("graph", "profile"))))
    assert {(export.path, export.times_path) for export in exports(files)} == {("a", "d"), ("c", "b")}
    assert len(exports({name: files[name] for name in "ab"})) == 2


def test_equal_layers_pair_by_folder_and_then_by_file_name():
    info, times = layer_info(["a"]), layer_times({"a": 1})
    names = ["x/int8.layers", "x/fp16.layers", "y/info", "y/times", "x/fp16.times", "x/int8.times"]
    joined = exports({name: times if "times" in name else info for name in names})
    assert [export.times_path for export in joined] == ["x/int8.times", "x/fp16.times", "y/times"]


def test_what_trtexec_both_printed_and_wrote_counts_once():
    (export,) = exports({"log": CONSOLE, "json": layer_info(["conv 1 + relu", "{ForeignNode[a...z]}"])})
    assert (export.path, export.total_ms) == ("json", 1)


@pytest.mark.parametrize(
    "saved",
    [
        CONSOLE.encode(),
        CONSOLE.replace("\n", "\r\n").encode("utf-16"),
        CONSOLE.replace("\n", "\r\r\n").encode("utf-8-sig"),
        CONSOLE.replace("\n", "\r").encode(),
        "".join(f"web-1  | \x1b[32m{line}\x1b[0m\n" for line in CONSOLE.split("\n")).encode(),
        CONSOLE.replace(
            "conv 1 + relu\n", "conv 1 + relu\n[01/02/2026-10:00:00] [W] [TRT] a warning\n"
        ).encode(),
        CONSOLE.replace("   Median Time (ms)", "")
        .replace("0.2400", "")
        .replace("0.7400", "")
        .replace("0.9800", "")
        .encode(),
    ],
    ids=["clean", "utf-16", "doubled-cr", "cr", "docker", "warning-between", "no-median"],
)
def test_a_tensorrt_8_console_as_people_save_it(saved):
    (export,) = exports({"log": decode(saved)})
    assert [(each.name, each.average_ms) for each in export.layers] == [
        ("conv 1 + relu", 0.25),
        ("{ForeignNode[a...z]}", 0.75),
    ]
    assert (export.bindings, export.iterations) == (["x", "y"], 200)


def test_single_layers_from_the_inspector():
    (export,) = exports({"out": ONE_LINE * 2})
    (only,) = export.layers
    assert (only.name, only.inputs, only.outputs, only.tactic) == (
        "a, b",
        (("x", (-1, 8), "Half"),),
        (),
        None,
    )
    (export,) = exports({"out": "\n".join(json.dumps(layer(name), indent=1) for name in "ab")})
    assert [each.name for each in export.layers] == ["a", "b"]


def test_json_amid_other_output_with_raw_control_characters():
    text = (
        f"{STAMP}Engine information: " + layer_info([layer("a~b", "NewKind")]).replace("~", "\x1f") + "\ndone"
    )
    assert exports({"out": text})[0].layers[0][:2] == ("a\x1fb", "NewKind")


@pytest.mark.parametrize(
    "text",
    [
        '[{"Config": "c.json", "Layers": ["1/layer.tar"]}]',
        '{"Layers": ["arn:aws:lambda:layer"]}',
        '[{"startEnqMs": 1, "latencyMs": 2}]',
        "Layers:\nDense 10\nDense 2\n",
        "Key Bindings:\nq quits\n",
        "{" * 10_000,
    ],
    ids=range(6),
)
def test_unrelated_text_is_passed_over(text):
    assert read_engine_exports(text, "other") == []


@pytest.mark.parametrize(
    "text, cause",
    [
        (layer_info([layer("a")])[:-40], "cut short or damaged at line"),
        (layer_times({"a": 1, "b": 2})[:-10], "cut short or damaged at line"),
        (CONSOLE.partition("Bindings")[0], "bindings is missing"),
        (CONSOLE.rpartition("Total")[0], "Total row is missing"),
        ("\n".join(line for line in CONSOLE.split("\n") if "5.0" not in line), "Total row is missing"),
        (CONSOLE.replace("0.2500", "0,25"), "line 13 is not a row"),
        (ONE_LINE[:60], "line 1 is cut short"),
        (layer_times({"a": -1}), "-1 for its average time"),
        (layer_times({"a": float("nan")}), "nan for its average time"),
        (layer_times({"a": "fast"}), "'fast' for its average time"),
        (layer_info([7]), "no name"),
        (layer_info([]), "no layer"),
        (layer_info([{**layer("a"), "Inputs": 3}]), "not a list of tensors"),
        ('{"Layers": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:24],
)
def test_the_cause_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read_engine_exports(text, "bad")


def test_too_many_layers_are_refused(monkeypatch):
    monkeypatch.setattr(fields, "MAX_LAYERS", 2)
    with pytest.raises(InputError, match="more than 2 layers"):
        read_engine_exports(layer_info(list("abc")), "large")


def test_serialized_engines_are_known_by_their_start_or_as_binary_files_by_their_name():
    assert is_serialized_engine(b"ftrt\0\0\0\0", "anything") and is_serialized_engine(b"\1\0\2", "Model.PLAN")
    assert not is_serialized_engine(b"ptrt is a word", "release.plan")


SAMPLES = [CONSOLE, ONE_LINE, layer_info([layer("a"), layer("a", reads="y")]) + "\n" + layer_times({"a": 2})]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.sampled_from(SAMPLES),
    st.integers(0, 900),
    st.integers(0, 30),
    st.text('{}[]",: \n\x1ea0-.', max_size=4),
)
def test_edited_text_gives_a_cause_or_a_sound_graph(sample, start, length, inserted):
    with contextlib.suppress(InputError):
        for export in exports({"edited": sample[:start] + inserted + sample[start + length :]}):
            graph = layers_graph(export)
            assert sum(op.engine is not None for op in graph.ops.values()) == len(export.layers)
            assert all(tensor.op in graph.ops for op in graph.ops.values() for tensor in op.inputs)
            run = Run("edited", graph, engine_exports=[export])
            views = [layers_view(run), layer_lines(run), layer_findings(run), layers_comparison(run, run)]
            assert json.dumps(views, allow_nan=False)
