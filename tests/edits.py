"""Real conversions edited into what the corpus lacks, and made-up files in the documented formats."""

import shutil
import stat

from tensorboard.compat.proto import event_pb2, graph_pb2, meta_graph_pb2, tensor_shape_pb2, types_pb2

from tests.corpus import corpus
from tftrt_board.model.stored import StoredModel
from tftrt_board.readers import records, wire
from tftrt_board.readers.models import model_from_graph_bytes

WEIGHT = b"\x5a\xa5\x3c\xc3"


def copy(source, target):
    """Writable, whatever the source is."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, copy_function=shutil.copyfile)
        for folder in (target, *(path for path in target.rglob("*") if path.is_dir())):
            folder.chmod(folder.stat().st_mode | stat.S_IWUSR)
    else:
        shutil.copyfile(source, target)
    return target


def frozen(path="tf1.15-resnet50/trt_graph.pb"):
    return graph_pb2.GraphDef.FromString(corpus(path).read_bytes())


def meta_graph(case, folder="converted"):
    with open(corpus(f"{case}/{folder}/saved_model.pb"), "rb") as stream:
        return meta_graph_pb2.MetaGraphDef.FromString(
            wire.read(stream, wire.find(stream, wire.whole(stream), 2))
        )


def save_model(folder, meta):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "saved_model.pb").write_bytes(b"\x08\x01" + wire.encode_sized(2, meta.SerializeToString()))
    return folder


def stored(graph, signatures=None):
    """A GraphDef, as the reader gives it."""
    return StoredModel(model_from_graph_bytes(graph.SerializeToString()).graph_def, signatures or {})


def editable(model):
    return graph_pb2.GraphDef.FromString(model.graph_def.serialized)


def all_nodes(graph):
    return [*graph.node, *(node for function in graph.library.function for node in function.node_def)]


def engines(graph):
    return [node for node in all_nodes(graph) if node.op == "TRTEngineOp"]


def refill(graph):
    """Gives every float constant of more than one element its real size, filled with `WEIGHT`."""
    for node in all_nodes(graph):
        if node.op == "Const" and node.attr["value"].tensor.dtype == types_pb2.DT_FLOAT:
            tensor, count = node.attr["value"].tensor, 1
            for dim in tensor.tensor_shape.dim:
                count *= dim.size
            if count > 1:
                tensor.ClearField("float_val")
                tensor.tensor_content = WEIGHT * count
    return graph


def write_asset(folder, engine, *shapes):
    """One TRTEngineInstance record for each shape."""
    content = b""
    for dims in shapes:
        shape = tensor_shape_pb2.TensorShapeProto(dim=[{"size": size} for size in dims])
        content += records.frame(
            wire.encode_sized(1, shape.SerializeToString()) + wire.encode_sized(2, b"ptrt" * 99)
        )
    (folder / "assets").mkdir(exist_ok=True)
    (folder / "assets" / f"trt-serialized-engine.{engine}").write_bytes(content)


def event(**fields):
    return records.frame(event_pb2.Event(wall_time=1.5, **fields).SerializeToString())


def scalars(count):
    summary = {"value": [{"tag": "loss", "simple_value": 0.5}]}
    return b"".join(event(step=step, summary=summary) for step in range(count))


def write_events(folder, *parts):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "events.out.tfevents.1.host"
    path.write_bytes(event(file_version="brain.Event:2") + b"".join(parts))
    return path
