"""The things that a user may hand over as a model, each turned into a `StoredModel`.

TensorFlow's objects are known by their attributes, so that paths and GraphDefs need no TensorFlow.
"""

from __future__ import annotations

import dataclasses
import os
import sys
from typing import Any, List, Mapping, Optional

from tftrt_board.model.errors import InputError
from tftrt_board.model.release import LAST_TENSORFLOW, parse_release
from tftrt_board.model.settings import DEFAULT_SIGNATURE, Settings
from tftrt_board.model.stored import Signature, StoredModel
from tftrt_board.readers.models import model_from_graph_bytes, read_model
from tftrt_board.recording.standalone.conversion import keywords_of
from tftrt_board.recording.used_settings import used_settings


def is_converter(source: Any) -> bool:
    return hasattr(source, "_conversion_params") and hasattr(source, "_converted")


def settings_of(converter: Any) -> Settings:
    tensorflow = parse_release(sys.modules["tensorflow"].__version__) or LAST_TENSORFLOW
    return used_settings(keywords_of(converter), tensorflow, os.environ)


def stored_model(source: Any) -> StoredModel:
    if isinstance(source, (str, os.PathLike)):
        return read_model(os.fspath(source))
    if is_converter(source):
        return _from_converter(source)
    if type(source).__name__ == "GraphDef":
        return model_from_graph_bytes(source.SerializeToString())
    if hasattr(source, "structured_outputs") and hasattr(source, "graph"):
        return _from_function(source, DEFAULT_SIGNATURE)
    raise InputError(
        f"cannot take a model from a {type(source).__name__}: pass a converter, "
        f"a concrete function, a GraphDef or a path{_hint(source)}"
    )


def original_of(converter: Any) -> Optional[StoredModel]:
    """The model that a converter was given. None for any other source."""
    if not is_converter(converter):
        return None
    if not converter._input_saved_model_dir:
        return stored_model(converter._input_graph_def)
    key = converter._input_saved_model_signature_key
    try:
        return only_signature(stored_model(converter._input_saved_model_dir), key)
    except InputError:
        # The folder was temporary, or only TensorFlow can reach it. A V2 converter keeps what it loaded.
        loaded = getattr(converter, "_saved_model", None)
        return None if loaded is None else _from_function(loaded.signatures[key], key)


def only_signature(model: StoredModel, key: str) -> StoredModel:
    """The model as a converter sees it, which takes one signature and drops the others."""
    return dataclasses.replace(model, signatures={k: v for k, v in model.signatures.items() if k == key})


def _from_converter(converter: Any) -> StoredModel:
    if not converter._converted:
        raise InputError("the converter has not converted yet: call its convert() first")
    key = converter._input_saved_model_signature_key
    if hasattr(converter, "_converted_func"):
        return _from_function(converter._converted_func, key)
    definition = converter._grappler_meta_graph_def.signature_def.get(key)
    model = _from_live_graph(converter._converted_graph_def)
    if definition is not None:
        model.signatures[key] = Signature(
            {name: tensor.name for name, tensor in definition.inputs.items()},
            {name: tensor.name for name, tensor in definition.outputs.items()},
        )
    return model


def _from_function(function: Any, key: str) -> StoredModel:
    """A concrete function as a call to a library function, so that its ops are named as in a SavedModel."""
    graph = sys.modules["tensorflow"].Graph()
    function.add_to_graph(graph)
    graph_def = graph.as_graph_def(add_shapes=True)
    # A function's inputs end with the variables and constants that it captured.
    fed = len(function.inputs) - len(function.captured_inputs)
    for index, tensor in enumerate(function.inputs):
        captured_as = "VarHandleOp" if tensor.dtype.name == "resource" else "Const"
        node = graph_def.node.add(name=f"input_{index}", op="Placeholder" if index < fed else captured_as)
        node.attr["dtype"].type = tensor.dtype.as_datatype_enum
    inputs = [node.name for node in graph_def.node]
    call = graph_def.node.add(name="call", op="StatefulPartitionedCall", input=inputs)
    call.attr["f"].func.name = os.fsdecode(function.name)
    model = _from_live_graph(graph_def)
    model.signatures[key] = Signature(
        {tensor.op.name: f"{name}:0" for tensor, name in zip(function.inputs[:fed], inputs)},
        {name: f"call:{port}" for port, name in enumerate(_output_keys(function))},
    )
    return model


def _output_keys(function: Any) -> List[str]:
    """The name of each output: its key if the function returns a flat dict, or else the name of its op.

    TensorFlow lists a dict's tensors in the order of their keys.
    """
    returned = function.structured_outputs
    is_flat = isinstance(returned, Mapping) and all(hasattr(value, "dtype") for value in returned.values())
    if is_flat and len(returned) == len(function.outputs):
        return [str(key) for key in sorted(returned)]
    return [tensor.op.name for tensor in function.outputs]


def _from_live_graph(graph_def: Any) -> StoredModel:
    model = model_from_graph_bytes(graph_def.SerializeToString())
    model.tensorflow_version = sys.modules["tensorflow"].__version__
    model.file_bytes = None
    return model


def _hint(source: Any) -> str:
    if hasattr(source, "get_concrete_function"):
        return " (here: its get_concrete_function(...))"
    if hasattr(source, "signatures"):
        return ' (here: its signatures["serving_default"])'
    if hasattr(source, "as_graph_def"):
        return " (here: its as_graph_def())"
    return ""
