"""The rewritten graph with more sizes fixed, and no weights, from which its engines can be predicted."""

from pathlib import Path
from typing import Any, Dict, Iterator, List, Mapping, Optional

from .rewriting import rewrite
from .samples import Sample
from .source import Source


def write_sketches(
    source: Source, specs: Mapping[str, Any], sample: Sample, folder: str
) -> List[Dict[str, Any]]:
    """The one that fixes least comes first. The sizes are the sample's, which the model is known to take."""
    sketches: List[Dict[str, Any]] = []
    for shapes in _narrower_shapes(specs, sample):
        program = rewrite(source, shapes).program
        for name in program.captures:
            program.graph_def.node.add(name=name, op="VarHandleOp")
        path = Path(folder, f"sketch-{len(sketches)}.pb")
        path.write_bytes(program.graph_def.SerializeToString())
        sketches.append({"path": str(path), "shapes": shapes})
    return sketches


def _narrower_shapes(specs: Mapping[str, Any], sample: Sample) -> Iterator[Dict[str, List[Optional[int]]]]:
    declared = {key: spec.shape.as_list() if spec.shape.rank else None for key, spec in specs.items()}
    whole = {key: list(array.shape) for key, array in sample.inputs.items() if array.shape}
    but_the_batch = {key: [(declared[key] or [None])[0], *dims[1:]] for key, dims in whole.items()}
    for shapes in (but_the_batch, whole) if but_the_batch != whole else (whole,):
        if any(dims != declared[key] for key, dims in shapes.items()):
            yield shapes
