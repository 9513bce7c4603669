"""Which variables a body can change. The others are constants to the partial evaluator."""

from collections import defaultdict
from typing import Dict, Iterator, List, Set, Tuple

import tensorflow as tf

from .bodies import Body, Node, Port
from .definitions import called_functions, output_dtypes
from .library import BRANCHES, CALLS, LOOPS, Library
from .simplifier import VARIABLE_READS
from .walk import reachable

_PASS_A_HANDLE = ("Identity", "IdentityN", "Enter", "Exit", "Switch", "Merge", "NextIteration")
_ONLY_READ = (*VARIABLE_READS, "VarIsInitializedOp", "DisableCopyOnRead")


class Writes:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._by_function: Dict[str, Set[int]] = {}

    def written_arguments(self, body: Body) -> Set[int]:
        """The positions of the arguments that the body can write. Any use of a handle but a read counts."""
        readers: Dict[Port, List[Tuple[Node, int]]] = defaultdict(list)
        for node in body.nodes():
            for position, port in enumerate(node.inputs):
                readers[port].append((node, position))

        def aliases(port: Port) -> List[Port]:
            return [alias for reader in readers[port] for alias in _aliases(*reader)]

        def is_written(argument: str) -> bool:
            handles = reachable([Port(argument, 0)], aliases)
            return any(self._can_write(*reader) for port in handles for reader in readers[port])

        return {position for position, argument in enumerate(body.arguments) if is_written(argument)}

    def _can_write(self, node: Node, position: int) -> bool:
        if node.type not in (*CALLS, *BRANCHES, *LOOPS):
            return node.type not in (*_PASS_A_HANDLE, *_ONLY_READ)
        argument = position - 1 if node.type in BRANCHES else position
        return any(argument in self._written_by(name) for name in called_functions(node.attrs))

    def _written_by(self, function: str) -> Set[int]:
        if function not in self._by_function:
            self._by_function[function] = self.written_arguments(self._library.body(function))
        return self._by_function[function]


def _aliases(node: Node, position: int) -> Iterator[Port]:
    """The outputs that can be the handle which the node reads at this position."""
    for number, dtype in enumerate(output_dtypes(node.type, node.attrs)):
        is_in_place = number == position or node.type not in (*LOOPS, "IdentityN")
        if dtype == tf.resource.as_datatype_enum and is_in_place:
            yield Port(node.name, number)
