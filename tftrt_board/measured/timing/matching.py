"""From the names in a profile to the ops and engines of a graph."""

from __future__ import annotations

from typing import Dict, Optional, Union

from tftrt_board.model.graph import PLUMBING, Engine, Graph, Op
from tftrt_board.model.names import portable_name

_RUNTIME_PLUMBING = PLUMBING | {"_Arg", "_Retval", "_Send", "_Recv", "_HostSend", "_HostRecv"}
_MAX_SCOPES = 32


class Matcher:
    """Finds the op or engine for a profile's name, which may have gained the scopes of calls and loops."""

    def __init__(self, graph: Optional[Graph]) -> None:
        self._exact: Dict[str, Union[Op, Engine]] = {}
        if graph:
            self._exact.update((op.name, op) for op in graph.ops.values())
            self._exact.update(graph.engines)
        self._portable: Dict[str, Union[Op, Engine, None]] = {}
        for name, node in self._exact.items():
            key = portable_name(name)
            self._portable[key] = None if key in self._portable else node  # a tie names neither

    def find(self, name: str) -> Union[Op, Engine, None]:
        if name in self._exact:
            return self._exact[name]
        scopes = name.split("/")
        for start in range(min(len(scopes), _MAX_SCOPES)):
            suffix = "/".join(scopes[start:])
            if node := self._exact.get(suffix) or self._portable.get(portable_name(suffix)):
                return node
        return None


def computes(op_type: str) -> bool:
    return op_type not in _RUNTIME_PLUMBING
