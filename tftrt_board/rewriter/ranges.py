"""Which tensors of a program leave FP16's range."""

from typing import Any, Dict, Mapping, Sequence

import numpy as np
import tensorflow as tf

from .definitions import AttrValue, encoded
from .draft import Program
from .export import Function
from .library import graph_port
from .samples import Sample, run
from .values import LARGEST_HALF

_SCOPE = "tftrt_board_range"


def overflows(program: Program, specs: Mapping[str, Any], samples: Sequence[Sample]) -> Dict[str, float]:
    """The largest magnitude of each node that leaves FP16's range on the samples, in flow order.

    A tensor that is infinite in FP32 too does not count.
    """
    if not program.floats:
        return {}
    measuring = Function(_measuring(program), specs, {})
    found = np.array([run(measuring, sample.inputs)["largest"] for sample in samples])
    largest = np.where(np.isfinite(found), found, 0).max(axis=0)
    pairs = zip(program.floats, largest.tolist())
    return {graph_port(tensor).node: size for tensor, size in pairs if size > LARGEST_HALF}


def _measuring(program: Program) -> Program:
    graph_def = tf.compat.v1.GraphDef()
    graph_def.CopyFrom(program.graph_def)

    def add(op_type: str, *inputs: str, **attrs: Any) -> str:
        name = f"{_SCOPE}/{len(graph_def.node)}"
        graph_def.node.extend([tf.compat.v1.NodeDef(name=name, op=op_type, input=inputs, attr=attrs)])
        return name

    floats, integers = encoded("type", "float32"), encoded("type", "int32")
    last = add("Const", dtype=integers, value=AttrValue(tensor=tf.make_tensor_proto([-1], tf.int32)))
    flattened = (add("Reshape", add("Abs", tensor, T=floats), last, T=floats) for tensor in program.floats)
    sizes = [add("Max", flat, last, T=floats) for flat in flattened]
    packed = add("Pack", *sizes, T=floats, N=encoded("int", len(sizes)))
    return program._replace(graph_def=graph_def, outputs={"largest": f"{packed}:0"})
