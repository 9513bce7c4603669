"""Makes benchmark-sized inputs from weightless conversions."""

import math
import os
import shutil
from pathlib import Path
from typing import Any, Callable, Iterable

from tensorboard.compat.proto import event_pb2, graph_pb2, meta_graph_pb2

from tftrt_board.model.attrs import dims, dtype_name
from tftrt_board.readers import records, wire

RECORDED_RUNS = 200
_WIDTHS = {"float16": 2, "float32": 4, "float64": 8, "int32": 4}


def made(path: Path, make: Callable[[Path], Any]) -> Path:
    """Inputs take minutes to make, so they are kept from run to run."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        make(path)
    return path


def model_file(case: Path) -> Path:
    return case / "trt_graph.pb" if (case / "trt_graph.pb").exists() else case / "converted/saved_model.pb"


def _meta_graph(saved_model: Path) -> Any:
    with open(saved_model, "rb") as stream:
        return meta_graph_pb2.MetaGraphDef.FromString(
            wire.read(stream, wire.find(stream, wire.whole(stream), 2))
        )


def graph_of(model: Path) -> Any:
    is_saved = model.name == "saved_model.pb"
    return _meta_graph(model).graph_def if is_saved else graph_pb2.GraphDef.FromString(model.read_bytes())


def _add_weights(graph: Any) -> None:
    bodies = [graph.node, *(function.node_def for function in graph.library.function)]
    for tensor in (node.attr["value"].tensor for nodes in bodies for node in nodes if node.op == "Const"):
        is_emptied = {field.name for field, _ in tensor.ListFields()} <= {"dtype", "tensor_shape"}
        size = _WIDTHS.get(dtype_name(tensor.dtype), 0) * math.prod(dims(tensor.tensor_shape) or ())
        if is_emptied and size > 300:
            tensor.tensor_content = os.urandom(size)


def with_weights(case: Path, work: Path) -> Path:
    source = model_file(case)
    return made(work / case.name / source.name, lambda target: _write_with_weights(source, target))


def _write_with_weights(source: Path, target: Path) -> None:
    if source.name == "saved_model.pb":
        meta = _meta_graph(source)
        _add_weights(meta.graph_def)
        target.write_bytes(b"\x08\x01" + wire.encode_sized(2, meta.SerializeToString()))
    else:
        write_copies(source, target, 1)


def ten_ssds(corpus: Path, work: Path) -> Path:
    """A graph of 1.2 GB, in a folder of its own."""
    ssd = model_file(corpus / "tf1.15-ssd")
    return made(work / "ssd-10" / "ssd.pb", lambda path: write_copies(ssd, path, 10))


def write_copies(frozen: Path, target: Path, copies: int) -> None:
    """Side by side, with weights. Serialized graphs that follow each other read as one."""
    with open(target, "wb") as stream:
        for index in range(copies):
            graph = graph_of(frozen)
            if copies > 1:
                _rename(graph, f"copy_{index}/")
            _add_weights(graph)
            stream.write(graph.SerializeToString())


def _rename(graph: Any, scope: str) -> None:
    def rename_body(nodes: Any) -> Callable[[str], str]:
        names = {node.name for node in nodes}

        def moved(reference: str) -> str:
            control, name = reference[: reference.startswith("^")], reference.lstrip("^")
            return control + scope + name if name.partition(":")[0] in names else reference

        for node in nodes:
            node.name, node.input[:] = scope + node.name, [moved(each) for each in node.input]
            if "segment_func" in node.attr:
                node.attr["segment_func"].func.name = scope + node.attr["segment_func"].func.name
        return moved

    rename_body(graph.node)
    for function in graph.library.function:
        function.signature.name = scope + function.signature.name
        moved = rename_body(function.node_def)
        function.ret.update({key: moved(value) for key, value in function.ret.items()})


def _event(**fields: Any) -> bytes:
    return records.frame(event_pb2.Event(wall_time=1.0, **fields).SerializeToString())


def _write_events(folder: Path, parts: Iterable[bytes]) -> None:
    folder.mkdir(parents=True)
    with open(folder / "events.out.tfevents.1.benchmark", "wb") as stream:
        stream.write(_event(file_version="brain.Event:2"))
        stream.writelines(parts)


def write_as_events(model: Path, folder: Path) -> None:
    _write_events(folder, [_event(graph_def=graph_of(model).SerializeToString())])


def write_recorded_runs(recorded_runs: Path, logdir: Path) -> None:
    runs = sorted(
        {file.parent for file in recorded_runs.rglob("*.tftrt") if "illustration" not in file.parts}
    )
    for index in range(RECORDED_RUNS):
        shutil.copytree(runs[index % len(runs)], logdir / f"runs/{index:03}")


def write_crowded_logdir(recorded_runs: Path, logdir: Path) -> None:
    """200 runs, and 20 training jobs of 100 MB each: a million scalars in all, and images."""
    write_recorded_runs(recorded_runs, logdir)
    scalars = b"".join(
        _event(step=step, summary={"value": [{"tag": "loss", "simple_value": 1}]}) for step in range(50)
    )
    image = _event(
        step=1, summary={"value": [{"tag": "x", "image": {"encoded_image_string": os.urandom(98_000)}}]}
    )
    for job in range(20):
        _write_events(logdir / f"training/{job:02}", [scalars + image] * 1000)
