"""What a script must fit: the converter's API, the kind of source, and the model's inputs."""

from __future__ import annotations

import re
from enum import Enum, auto
from typing import Any, Dict, List, Literal, Mapping, NamedTuple, Optional, Sequence, Tuple

from tftrt_board.advice.script.seen import seen_requests
from tftrt_board.converter.version import planned_release, tensorflow_release
from tftrt_board.graph.facts import GraphFacts
from tftrt_board.graph.flatten.entry import has_engines, node_name
from tftrt_board.model.attrs import Attrs
from tftrt_board.model.graph import ENGINE_OP, Dims, Graph, Op, Specs, TensorSpec
from tftrt_board.model.names import portable_name
from tftrt_board.model.release import Release
from tftrt_board.model.run import Run
from tftrt_board.model.settings import DEFAULT_SIGNATURE
from tftrt_board.model.stored import Signature, StoredModel

_V1_SINCE = (1, 14)
_FUNCTION_OUTPUT = re.compile(r"Identity(_\d+)?")
_DECODERS: Dict[str, Literal["image", "wav"]] = {
    "DecodeImage": "image",
    "DecodeJpeg": "image",
    "DecodePng": "image",
    "DecodeWav": "wav",
}


class Api(Enum):
    CONTRIB = auto()  # tensorflow.contrib.tensorrt
    V1 = auto()  # TrtGraphConverter
    V2 = auto()  # TrtGraphConverterV2


class Input(NamedTuple):
    name: str  # a signature's key, or a frozen graph's tensor
    spec: TensorSpec
    given_shape: Optional[Dims]  # the shape that the user gave, if any
    op_id: str = ""  # empty if serving does not read it


class Target(NamedTuple):
    api: Api
    tensorflow: Release
    signature_key: Optional[str]  # None for a frozen graph
    inputs: List[Input]
    outputs: List[str]  # the nodes of a frozen graph
    decodes: Optional[Literal["image", "wav"]]  # what its strings hold
    seen_requests: Sequence[Mapping[str, Dims]] = ()  # the shapes of some inputs, by `Input.op_id`
    served_batch: int = 0  # the largest batch that a log shows
    taken_shapes: Sequence[Mapping[str, Dims]] = ()  # of calls that `fix` saw the model take, by `Input.name`
    names_its_tensors: bool = False  # as in TensorFlow 1's form, where no function hides them
    keeps_interface: bool = False  # which the converter does not, so the script takes more lines for it
    has_examples: bool = False  # in a folder beside the script
    chosen_shapes: Sequence[Mapping[str, Dims]] = ()  # all that is to be built for, in place of any guess
    is_detector: bool = False
    is_rewritten: bool = False  # by `fix`
    drops_denylist: bool = False  # which the shell may still set


def target_of(facts: GraphFacts) -> Target:
    run, graph, specs = facts.run, facts.graph, facts.specs
    api = _api(run, graph)
    found = _signature(run)
    if found:
        model, key = found
        signature_key: Optional[str] = key
        inputs = _signature_inputs(model, model.signatures[key], run, graph, specs)
        if api is Api.V2 and model is run.model and run.is_converted:
            # The converter made these keys from node names. The script finds the original's inputs by those.
            inputs = [each._replace(name=_as_argument(each.name)) for each in inputs]
    else:
        # A graph that was logged from a SavedModel has lost the signature, but its inputs keep their names.
        signature_key = DEFAULT_SIGNATURE if api is Api.V2 else None
        ops = [graph.ops[op_id] for op_id in graph.inputs]
        inputs = [
            _input(_as_argument(op.name) if api is Api.V2 else f"{op.name}:0", op, run, specs) for op in ops
        ]
    return Target(
        api,
        planned_release(run),
        signature_key,
        sorted(inputs, key=lambda each: each.name),
        _output_nodes(graph),
        next((_DECODERS[op.type] for op in graph.ops.values() if op.type in _DECODERS), None),
        seen_requests(run, graph),
        taken_shapes=run.recording.fix.shapes if run.recording.fix else (),
        names_its_tensors=bool(found and _names_its_tensors(found[0].signatures[found[1]])),
        is_detector=facts.selection.is_detector,
        is_rewritten=run.is_rewritten,
    )


def _names_its_tensors(signature: Signature) -> bool:
    return not all("PartitionedCall" in tensor for tensor in signature.outputs.values())


def _api(run: Run, graph: Graph) -> Api:
    tensorflow = planned_release(run)
    if tensorflow < _V1_SINCE:
        return Api.CONTRIB
    source = run.original_model or run.model
    if run.model and run.model.signatures and graph.engines and tensorflow == tensorflow_release(run):
        # Only TrtGraphConverter leaves a SavedModel's engines outside any function.
        return Api.V1 if has_engines(run.model.graph_def.nodes) else Api.V2
    if tensorflow < (2, 0):
        return Api.V1
    if source and source.signatures:
        return Api.V2
    is_logged_function = all(_FUNCTION_OUTPUT.fullmatch(portable_name(name)) for name in graph.outputs)
    is_static = any(engine.static for engine in graph.engines.values())
    return Api.V2 if run.is_converted and is_logged_function and not is_static else Api.V1


def _signature(run: Run) -> Optional[Tuple[StoredModel, str]]:
    """The model and signature key to convert. The original is preferred, since the script loads it."""
    wanted = (run.recording.settings.input_saved_model_signature_key, run.signature, DEFAULT_SIGNATURE)
    models = [model for model in (run.original_model, run.model) if model and model.signatures]
    for key in wanted:
        for model in models:
            if key in model.signatures:
                return model, key
    return (models[-1], min(models[-1].signatures)) if models else None


def _signature_inputs(
    model: StoredModel, signature: Signature, run: Run, graph: Graph, specs: Specs
) -> List[Input]:
    wanted = set(map(node_name, signature.inputs.values()))
    top_level = {node.name: Attrs(node) for node in model.graph_def.nodes if node.name in wanted}
    by_argument: Dict[str, Op] = {_as_argument(op_id): graph.ops[op_id] for op_id in graph.inputs}
    inputs = []
    for key, tensor in signature.inputs.items():
        node = node_name(tensor)
        op = graph.ops.get(node) or by_argument.get(_as_argument(key)) or by_argument.get(_as_argument(node))
        found = _input(key, op, run, specs) if op else Input(key, TensorSpec(), None)
        declared: Mapping[str, Any] = top_level.get(node, {})
        dtype, shape = declared.get("dtype"), declared.get("shape")
        spec = TensorSpec(
            dtype if isinstance(dtype, str) else found.spec.dtype,
            shape.shape if isinstance(shape, TensorSpec) and shape.shape is not None else found.spec.shape,
        )
        inputs.append(found._replace(spec=spec))
    return inputs


def _as_argument(name: str) -> str:
    """A name as TensorFlow spells it when it becomes a function's argument."""
    return re.sub(r"\W", "_", name.lower()).lstrip("_0123456789")


def _input(name: str, op: Op, run: Run, specs: Specs) -> Input:
    inferred = next(iter(specs[op.id]), TensorSpec())
    declared = op.attrs.get("shape")  # the inferred shape has the user's sizes in it
    shape = declared.shape if isinstance(declared, TensorSpec) else inferred.shape
    return Input(name, TensorSpec(inferred.dtype, shape), run.input_shapes.get(op.id), op.id)


def _output_nodes(graph: Graph) -> List[str]:
    """The outputs that a script can fetch: those with a value, and with a name that the original has."""
    ops = map(graph.ops.__getitem__, graph.outputs)
    return sorted(op.name for op in ops if op.type not in ("NoOp", "Assert", ENGINE_OP))
