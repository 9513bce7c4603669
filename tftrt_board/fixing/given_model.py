"""The model that is to be fixed, checked as far as it can be without TensorFlow."""

from __future__ import annotations

from pathlib import Path
from typing import Dict, List, Mapping, NamedTuple, Optional, Sequence, Tuple

from tftrt_board.graph.flatten import flatten
from tftrt_board.graph.flatten.entry import node_name
from tftrt_board.graph.outline import VARIABLES
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import UNKNOWN_DIM, Dims
from tftrt_board.model.settings import DEFAULT_SIGNATURE
from tftrt_board.model.wording import listing
from tftrt_board.readers.assets import SAVED_MODEL_NAMES
from tftrt_board.readers.models import model_kind, read_model
from tftrt_board.recording.feeds import Inputs, declared_spec, shapes_by_key
from tftrt_board.recording.unconverted import Unconverted, read_unconverted, require_unconverted

_GIVE_NO_VALUE = ("NoOp", "Assert")


class FrozenGraph(NamedTuple):
    graph_file: str
    is_text: bool
    inputs: List[str]  # nodes
    outputs: List[str]


class GivenModel(NamedTuple):
    path: str
    name: str
    signature: str
    inputs: Inputs
    frozen: Optional[FrozenGraph] = None  # None for a SavedModel
    notes: Sequence[str] = ()


def read_given_model(model: str, signature: Optional[str]) -> GivenModel:
    path = Path(model)
    if path.is_file() and path.name not in SAVED_MODEL_NAMES:
        return _given_frozen_graph(path, signature)
    saved = read_unconverted(model, signature)
    _require_whole(saved)
    return GivenModel(saved.folder, saved.name, saved.signature, saved.inputs)


def _require_whole(saved: Unconverted) -> None:
    expected = [Path("assets", Path(name).name) for name in saved.stored.asset_names]
    missing = [str(part) for part in expected if not Path(saved.folder, part).exists()]
    if any(node.op in VARIABLES for node in saved.stored.graph_def.nodes):
        patterns = ("variables/variables.index", "variables/variables.data-*")
        missing += [pattern for pattern in patterns if not any(Path(saved.folder).glob(pattern))]
    if missing:
        raise InputError(f"{saved.folder} lacks {listing(missing)}; copy the model's whole folder")


def _given_frozen_graph(path: Path, signature: Optional[str]) -> GivenModel:
    stored = read_model(path)
    require_unconverted(stored, str(path))
    kind, is_text = model_kind(path)
    if kind != "graph_def":
        raise InputError(f"{path} is only a part of a model; give a SavedModel's folder, or a frozen graph")
    graph = flatten(stored).graph
    if any(op.type in VARIABLES for op in graph.ops.values()):
        raise InputError(f"{path} has variables, and not their values; freeze it, or export a SavedModel")
    if signature not in (None, DEFAULT_SIGNATURE):
        raise InputError(f"there is no signature {signature!r}: a frozen graph has none")
    nodes = stored.graph_def.nodes
    read = {node_name(name) for node in nodes for name in node.input}
    ends = [node for node in nodes if node.name not in read and node.input]
    outputs = [node.name for node in ends if node.op not in _GIVE_NO_VALUE]
    if not outputs:
        raise InputError(f"{path} has no op whose result could be an output")
    defaults = [node.name for node in nodes if node.op == "PlaceholderWithDefault"]
    notes = [f"A signature has no optional input, so the default is kept for {listing(defaults)}."]
    inputs = {name: declared_spec(graph.ops[name].attrs) for name in sorted(graph.inputs)}
    frozen = FrozenGraph(str(path), is_text, list(inputs), outputs)
    return GivenModel(str(path), path.stem, DEFAULT_SIGNATURE, inputs, frozen, notes if defaults else ())


def fixed_shapes(inputs: Inputs, named_shapes: Sequence[Tuple[str, Dims]]) -> Dict[str, Dims]:
    """The shape of each input that `--input-shape` narrows, by key.

    Several shapes for one input fix only the sizes that they agree on.
    """
    fixed = {}
    for key, shapes in shapes_by_key(inputs, named_shapes).items():
        if len(set(map(len, shapes))) > 1:
            raise InputError(f"--input-shape: the shapes for {key} differ in rank")
        agreed = [sizes[0] if len(set(sizes)) == 1 else UNKNOWN_DIM for sizes in zip(*shapes)]
        fixed[key] = tuple(map(max, agreed, inputs[key].shape or agreed))
    return {key: shape for key, shape in fixed.items() if shape != inputs[key].shape}


def narrowed(inputs: Inputs, shapes: Mapping[str, Dims]) -> Inputs:
    return {key: spec._replace(shape=shapes.get(key, spec.shape)) for key, spec in inputs.items()}
