"""The rewritten graph with more sizes fixed, and no weights, from which its engines can be predicted."""

from pathlib import Path
from typing import Any, Dict, Iterator, List, Mapping, Optional

import tensorflow as tf

from .draft import Program
from .rewriting import rewrite
from .samples import Sample
from .source import Source


def write_narrowed_graphs(
    source: Source, present: Program, specs: Mapping[str, Any], sample: Sample, folder: str
) -> List[Dict[str, Any]]:
    """From the present one to the one that fixes most, at the sample's sizes, which the model takes."""
    narrower = [(shapes, rewrite(source, shapes).program) for shapes in _narrower_shapes(specs, sample)]
    narrowed_graphs: List[Dict[str, Any]] = []
    for shapes, program in [({}, present), *narrower]:
        handles = [tf.compat.v1.NodeDef(name=name, op="VarHandleOp") for name in program.captures]
        graph_def = tf.compat.v1.GraphDef(node=handles)
        graph_def.MergeFrom(program.graph_def)
        path = Path(folder, f"narrowed-{len(narrowed_graphs)}.pb")
        path.write_bytes(graph_def.SerializeToString())
        narrowed_graphs.append({"path": str(path), "shapes": shapes})
    return narrowed_graphs


def _narrower_shapes(specs: Mapping[str, Any], sample: Sample) -> Iterator[Dict[str, List[Optional[int]]]]:
    declared = {key: spec.shape.as_list() if spec.shape.rank else None for key, spec in specs.items()}
    whole = {key: list(array.shape) for key, array in sample.inputs.items() if array.shape}
    but_the_batch = {key: [(declared[key] or [None])[0], *dims[1:]] for key, dims in whole.items()}
    for shapes in (but_the_batch, whole) if but_the_batch != whole else (whole,):
        if any(dims != declared[key] for key, dims in shapes.items()):
            yield shapes
