"""The model that is to be rewritten, as TensorFlow has loaded it."""

from typing import Any, Dict, List, Mapping, Optional, Sequence, Set

import tensorflow as tf

from .bodies import Body
from .constants import constant
from .draft import Draft
from .library import Library
from .state import Writes
from .values import Value

Shapes = Mapping[str, Sequence[Optional[int]]]  # of some inputs, by key

_REFERENCE_VARIABLES = ("Variable", "VariableV2")


class Signature:
    def __init__(self, function: Any) -> None:
        self.function = function
        graph, keys = function.graph, function._arg_keywords
        values = [
            *tf.nest.flatten(function.structured_input_signature),
            *function.structured_outputs.values(),
        ]
        if not all(isinstance(each, (tf.Tensor, tf.TensorSpec)) for each in values):
            raise ValueError("a signature has a sparse or ragged tensor, which the converter does not take")
        self.inputs = {key: _spec(tensor, key) for key, tensor in zip(keys, function.inputs)}
        results = dict(zip(sorted(function.structured_outputs), function.outputs))
        self.outputs = {key: _spec(tensor, None) for key, tensor in results.items()}
        self.library = Library(graph.as_graph_def())
        # In TensorFlow 1's form, a variable is a node of the graph, not an argument.
        self.reference_variables = [op for op in graph.get_operations() if op.type in _REFERENCE_VARIABLES]
        self.body: Body = self.library.top_level(
            [*(tensor.op.name for tensor in function.inputs), *(op.name for op in self.reference_variables)],
            [tensor.name for tensor in function.outputs],
            [op.name for op in graph.control_outputs],
        )

    def written_captures(self) -> Set[int]:
        """The `id` of each captured eager tensor that this signature can write to."""
        written = Writes(self.library).written_arguments(self.body)
        captures = enumerate(self.function.captured_inputs, len(self.inputs))
        return {id(capture) for position, capture in captures if position in written}

    def written_references(self) -> Set[str]:
        readers = (
            (op.name, reader) for op in self.reference_variables for reader in op.outputs[0].consumers()
        )
        return {name for name, reader in readers if any(each.is_ref for each in reader.op_def.input_arg)}


def _spec(tensor: Any, name: Optional[str]) -> Any:
    return tf.TensorSpec(tensor.shape, tensor.dtype, name)


def load(folder: str) -> Any:
    return tf.saved_model.load(folder, tags=[tf.saved_model.SERVING])  # as the converter does


class Source:
    def __init__(self, folder: str, key: str) -> None:
        self.loaded = load(folder)
        signatures = {name: Signature(function) for name, function in self.loaded.signatures.items()}
        self.signature = signatures.pop(key)
        self._written = set().union(
            *(each.written_captures() for each in (self.signature, *signatures.values()))
        )
        written = set().union(*(each.written_references() for each in (self.signature, *signatures.values())))
        references = [op.name for op in self.signature.reference_variables]
        # No SavedModel that TensorFlow 2 writes can hold a reference variable that changes.
        self.changing_references = sorted(written.intersection(references))
        self.left_out = sorted(name for name, each in signatures.items() if each.reference_variables)
        self.carried = {name: each.function for name, each in signatures.items() if name not in self.left_out}
        self._references = self._values_of(references) if references else []

    def _values_of(self, references: Sequence[str]) -> List[Any]:
        graph = self.loaded.graph
        with graph.as_default():  # a function cannot put out a reference
            reads = [tf.identity(graph.get_tensor_by_name(f"{name}:0")) for name in references]
        return list(self.loaded.prune([], reads)())

    def specs(self, shapes: Shapes) -> Dict[str, Any]:
        """The inputs' specs by key, with the sizes in `shapes` fixed."""
        return {
            key: tf.TensorSpec(spec.shape.merge_with(tf.TensorShape(shapes.get(key))), spec.dtype, key)
            for key, spec in self.signature.inputs.items()
        }

    def arguments(self, draft: Draft, shapes: Shapes) -> List[Value]:
        """The arguments of the signature's body: its inputs, its captures, and TensorFlow 1's variables."""
        function = self.signature.function
        variables = {id(variable.handle): variable for variable in function.variables}
        references = zip(self._references, self.signature.reference_variables)
        return [
            *(draft.add_input(key, spec) for key, spec in self.specs(shapes).items()),
            *(self._captured(draft, eager, variables.get(id(eager))) for eager in function.captured_inputs),
            *(constant(data, op.name) for data, op in references),
        ]

    def _captured(self, draft: Draft, eager: Any, variable: Any) -> Value:
        if eager.dtype not in (tf.resource, tf.variant, tf.string):  # a string can be an asset's path
            return constant(eager, "captured")
        handle = draft.add_capture(eager, variable)
        if variable is not None and id(eager) not in self._written and variable.shape.is_fully_defined():
            handle.contents = constant(variable, "")
        return handle
