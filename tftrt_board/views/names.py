"""Names shortened for display."""

from __future__ import annotations

import re
from collections import Counter
from typing import List, Mapping, Sequence

from tftrt_board.advice.analysis import Analysis
from tftrt_board.model.graph import Op, computing_ops, short_engine_name
from tftrt_board.model.memo import memoized
from tftrt_board.model.names import portable_name
from tftrt_board.model.wording import shared_length

_SAMPLE = 400
_NEARLY_ALL = 0.95
_GRAPPLER_SCOPE = re.compile(r"^(?:(?:Func|ConstantFolding)/)+")
_ENGINE_PREFIX = re.compile(r"^(?:TRTEngineOp|my_trt_op)_?(?=.)")


def authored(name: str) -> str:
    """A name as the model's author wrote it, without the scopes that calls and Grappler add."""
    return portable_name(_GRAPPLER_SCOPE.sub("", name)) or name


class Names:
    """Shortens names by dropping the scopes of calls, and the model's scope that nearly all ops share."""

    def __init__(self, ops: Sequence[Op], outputs: Mapping[str, str]) -> None:
        self._outputs = outputs
        sample = ops[:: len(ops) // _SAMPLE + 1]
        scopes = Counter("".join(authored(op.name).partition("/")[:2]) for op in sample)
        scope, count = scopes.most_common(1)[0] if scopes else ("", 0)
        self._model_scope = scope if scope.endswith("/") and count >= _NEARLY_ALL * len(sample) else ""

    def short(self, name: str) -> str:
        name = authored(name)
        if name.startswith(self._model_scope):
            return name[len(self._model_scope) :] or name
        return name

    def of_op(self, op: Op) -> str:
        """An op's short name, or the signature's name for it if it is an output."""
        return self._outputs.get(op.id) or self.short(op.name)

    def layer(self, op: Op) -> str:
        short = self.short(op.name)
        return short.rpartition("/")[0] or short

    def outer_layer(self, op: Op) -> str:
        return self.short(op.name).partition("/")[0]

    def span(self, ops: Sequence[Op]) -> str:
        """A label that names the layers of the first and the last of `ops`."""
        computing = computing_ops(ops) or ops
        first, last = (self.layer(op).split("/") for op in (computing[0], computing[-1]))
        depth = shared_length(first, last)
        if depth in (len(first), len(last)):
            return "/".join(first[:depth][-2:])
        return f"{'/'.join(first[max(depth - 1, 0) : depth + 1])} … {last[depth]}"


@memoized
def names_of(analysis: Analysis) -> Names:
    return Names(computing_ops(analysis.graph.ops.values()), analysis.graph.output_names)


def shared_start(names: Sequence[Sequence[str]]) -> List[str]:
    """The parts that all of some split names begin with."""
    first, last = min(names, key=tuple, default=()), max(names, key=tuple, default=())
    return list(first[: shared_length(first, last)])


def engine_number(name: str) -> str:
    return _ENGINE_PREFIX.sub("", short_engine_name(name))
