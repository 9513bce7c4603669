"""From the text of an edge, in any of its spellings, to a tensor of the flat graph."""

from __future__ import annotations

from typing import Dict, List, Mapping

from tftrt_board.graph.flatten.entry import Library
from tftrt_board.graph.op_signatures import first_port
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Op, Tensor
from tftrt_board.model.limits import MAX_OUTPUTS


class Edges(Dict[str, Tensor]):
    """The tensors of one body, by any spelling of an edge. A control edge gives its op's first output."""

    def __init__(self, ops: Mapping[str, Op], arguments: Mapping[str, Tensor], library: Library) -> None:
        # Most edges are a bare name. `tuple.__new__` makes a `Tensor` in a third of the time.
        super().__init__({name: tuple.__new__(Tensor, (op.id, 0)) for name, op in ops.items()})
        self.update(arguments)
        self._ops = ops
        self._library = library

    def __missing__(self, reference: str) -> Tensor:
        name, _, output = reference.lstrip("^").partition(":")
        if name not in self:
            raise InputError(f"an edge comes from {name!r}, which is not in the graph")
        op = self._ops.get(name)
        tensor = self[reference] = Tensor(op.id, self._port(op, output)) if op and output else self[name]
        return tensor

    def _port(self, op: Op, output: str) -> int:
        """`output` is "port" at the top level, and "name:index" inside a function."""
        name, _, index = output.rpartition(":")
        if not index.isdecimal():
            name, index = output, "0"
        if len(index) > 6 or int(index) > MAX_OUTPUTS:
            raise no_such_output(op.name, index[:20])
        function = self._library.functions.get(op.type)
        if function is not None:
            names = function.output_names
            return names.index(name) if name in names else int(index)
        return int(index) + (first_port(op.type, op.attrs, name) if name else 0)

    def connect(self, op: Op, references: List[str]) -> None:
        if "^" in "".join(references):
            op.control_inputs = [self[each].op for each in references if each[:1] == "^"]
            references = [each for each in references if each[:1] != "^"]
        op.inputs = list(map(self.__getitem__, references))


def no_such_output(name: str, port: object) -> InputError:
    return InputError(f"an edge reads output {port} of {name!r}, which has no such output")
