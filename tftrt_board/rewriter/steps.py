"""Multiplies the inputs of all steps of an unrolled loop at once, as cuDNN's RNNs do."""

from typing import Any, Dict, Hashable, Optional, Set

from .rewrite_tracker import RewriteTracker
from .rules.convolution import window_of
from .rules.table import ALL_STEPS_AT_ONCE
from .values import Site, Unproven, Value, require
from .writer import Writer


class StepProducts:
    def __init__(self, new: Writer, tracker: RewriteTracker) -> None:
        self._new = new
        self._tracker = tracker
        self._seen: Set[Hashable] = set()
        self._products: Dict[Hashable, Value] = {}

    def product(self, name: str, site: Site) -> Optional[Value]:
        """The op's output as a row of one product for all steps. None if it reads no step's input."""
        if site.type not in ("MatMul", "Conv2D") or not self._tracker.allows(ALL_STEPS_AT_ONCE, name):
            return None
        try:
            require(site.inputs[1].is_constant and not site.attrs.get("transpose_a"))
            return self._row(name, site) if site.inputs[0].row_of else self._with_state(site)
        except Unproven:
            return None

    def _row(self, name: str, site: Site) -> Value:
        x, weights = site.inputs
        assert x.row_of is not None
        (sequence, index), new = x.row_of, self._new
        attrs: Any = window_of(site) if site.type == "Conv2D" else {"transpose_b": site.attrs["transpose_b"]}
        key = (sequence, weights, repr(attrs))
        if key not in self._products:
            # Only a second step shows that the weights do not change from step to step.
            is_second = key in self._seen
            self._seen.add(key)
            require(is_second)
            steps, batch, *rest = new.extents(sequence)
            with self._tracker.making(ALL_STEPS_AT_ONCE, f"{name}/all_steps"):
                merged = new.reshape(sequence, [new.op("Mul", steps, batch), *rest])
                y = new.op(site.type, merged, weights, **attrs)
                self._products[key] = new.reshape(y, [steps, batch, *new.extents(y)[1:]])
        return new.pick(self._products[key], 0, index)

    def _with_state(self, site: Site) -> Value:
        """TensorFlow 1's cells join the input to the state, and multiply both by one matrix."""
        require(site.type == "MatMul" and not site.attrs["transpose_b"])
        joined, weights = site.inputs
        x, *state, axis = joined.maker("ConcatV2").inputs
        require(x.row_of and len(state) == 1 and joined.axis(axis.integer) == 1)
        new, width = self._new, x.length(1)
        of_input = new.op("MatMul", x, new.part(weights, 0, 0, width))
        of_state = new.op("MatMul", new.ensured_like(state[0], x, [0]), new.part(weights, 0, width, None))
        return new.op("AddV2", of_input, of_state)
