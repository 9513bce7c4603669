"""Writes one op into the draft, in the simplest form that is equal to it for every input."""

import copy
from typing import AbstractSet, Any, Dict, List, Optional, Sequence

import numpy as np
import tensorflow as tf

from . import lists
from .constants import ConstantFolder, constant
from .definitions import RELEASE, Attrs, RawAttrs, output_dtypes
from .draft import Draft, static_shape
from .entries import entries_of
from .open_dims import output_dims, reshaped_dims
from .operands import bound
from .rewrite_tracker import RewriteTracker
from .rules import matching_rule
from .rules.table import DROPPED_ASSERTION, KNOWN_SIZE
from .sizes import OpenSize, known, least_elements
from .values import Site, Unproven, Value
from .writer import Writer

PASS_THROUGH = frozenset(
    ("Identity", "IdentityN", "Snapshot", "StopGradient", "PreventGradient", "PlaceholderWithDefault")
    + ("LoopCond", "NextIteration", "NoOp")
)
VARIABLE_READS = frozenset(("ReadVariableOp", "ResourceGather", "ResourceGatherNd", "VariableShape"))


class Simplifier(Writer):
    tensorflow = RELEASE
    numpy = np

    def __init__(self, draft: Draft, tracker: RewriteTracker) -> None:
        self._draft = draft
        self._tracker = tracker
        self._folder = ConstantFolder()
        self._literals: Dict[int, Any] = {}
        self._site_name = self._device = ""
        self.lookups: List[Site] = []  # the gathers and one-hots, which tell what ids are valid

    def write(
        self,
        name: str,
        device: str,
        op_type: str,
        inputs: Sequence[Value],
        attrs: RawAttrs,
        used: AbstractSet[int],
    ) -> List[Value]:
        """Writes an op of the model that has no side effect. Ops that replace it are named `name/...`."""
        self._site_name, self._device = name, device
        return self._simplified(name, Site(op_type, inputs, Attrs(attrs), RELEASE, used), attrs)

    def op(self, op_type: str, *inputs: Any, **attrs: Any) -> Value:
        return self._named_op(f"{self._site_name}/{op_type}", op_type, *inputs, **attrs)[0]

    def constant(self, data: Any, dtype: str) -> Value:
        array = np.asarray(data, tf.as_dtype(dtype).as_numpy_dtype)
        return constant(tf.constant(array), f"{self._site_name}/Const")

    def note_added_flops(self, flops: int) -> None:
        self._tracker.note_added_flops(flops)

    def _simplified(self, name: str, site: Site, attrs: RawAttrs) -> List[Value]:
        if site.type in PASS_THROUGH:
            return list(site.inputs)
        if site.type == "Const":
            return [self._literal(name, attrs["value"])]
        if site.type in VARIABLE_READS:
            return self._variable_read(name, site)
        if lists.is_list_op(site.type):
            return self._list_op(name, site, attrs)
        if site.type in ("GatherV2", "OneHot"):
            self.lookups.append(site)
        folded = self._folder.fold(name, site.type, site.inputs, attrs)
        if folded:
            return folded
        entries = entries_of(site, attrs) if self._tracker.allows(KNOWN_SIZE, "") else None
        if entries and all(known(array.flat) is not None for array in entries):
            self._tracker.note(KNOWN_SIZE, self._site_name)
            dtypes = output_dtypes(site.type, attrs)
            return [self.constant(array, tf.as_dtype(dtype).name) for array, dtype in zip(entries, dtypes)]
        outputs = self._shortcut(name, site) or self._replaced(site) or self._written_as_is(name, site, attrs)
        return [_with_origin(value, site, entries and entries[port]) for port, value in enumerate(outputs)]

    def _literal(self, name: str, attr: Any) -> Value:
        """One value for each Const, however often its function is inlined."""
        if id(attr) not in self._literals:
            self._literals[id(attr)] = (
                attr,
                constant(tf.constant(tf.make_ndarray(attr.tensor), attr.tensor.dtype), name),
            )
        value: Value = self._literals[id(attr)][1]
        return value

    def _variable_read(self, name: str, site: Site) -> List[Value]:
        contents = site.inputs[0].contents
        assert contents is not None
        contents.name = contents.name or (name if site.type == "ReadVariableOp" else f"{name}/table")
        if site.type == "ReadVariableOp":
            return [contents]
        if site.type == "VariableShape":
            return [self.constant(contents.dims, site.attrs["out_type"])]
        if site.type == "ResourceGatherNd":
            return self._named_op(name, "GatherNd", contents, site.inputs[1])
        batch_dims = site.attrs["batch_dims"]
        return self._named_op(name, "GatherV2", contents, site.inputs[1], batch_dims, batch_dims=batch_dims)

    def _named_op(self, name: str, op_type: str, *inputs: Any, **attrs: Any) -> List[Value]:
        """Writes an op, simplified, under the given name."""
        values, raw = bound(op_type, inputs, attrs, self.constant)
        return self._simplified(name, Site(op_type, values, Attrs(raw), RELEASE), raw)

    def _list_op(self, name: str, site: Site, attrs: RawAttrs) -> List[Value]:
        result = lists.read_result(self, site)
        if result:
            return [result]
        outputs = self._written_as_is(name, site, attrs)
        items = lists.written_items(self, site)
        if items is not None:
            outputs[-1].items = items
        return outputs

    def _shortcut(self, name: str, site: Site) -> Optional[List[Value]]:
        """A simpler form of an op that needs only its input's shape, or that changes nothing. Else None."""
        try:
            return (
                self._by_shape(name, site) if site.inputs and self._tracker.allows(KNOWN_SIZE, "") else None
            )
        except Unproven:
            return None

    def _by_shape(self, name: str, site: Site) -> Optional[List[Value]]:
        x = site.inputs[0]
        if site.type == "Cast" and site.attrs["DstT"] == x.dtype:
            return [x]
        if site.type in ("ZerosLike", "OnesLike") and known(x.dims) is not None and x.dtype != "variant":
            return [self.op("Fill", x.dims, self.constant(site.type == "OnesLike", x.dtype))]
        if site.type == "CheckNumerics":
            self._tracker.note(DROPPED_ASSERTION, name)
            return [x]
        if site.type == "EnsureShape":
            return self._ensured(name, x, site.attrs["shape"])
        if site.type == "Reshape":
            return self._reshaped(name, site)
        if site.type == "ShapeN":
            return [self.op("Shape", each, out_type=site.attrs["out_type"]) for each in site.inputs]
        if (
            site.type == "StridedSlice"
            and x.made_by("Pack")
            and x.rank == 1
            and site.attrs["shrink_axis_mask"] == 1
        ):
            return [x.maker("Pack").inputs[site.inputs[1].integer]]
        return None

    def _ensured(self, name: str, x: Value, declared: Optional[Sequence[Optional[int]]]) -> List[Value]:
        if declared is None or all(size in (None, dim) for size, dim in zip(declared, x.dims)):
            return [x]
        self._tracker.note(DROPPED_ASSERTION, name)
        extents = [extent if size is None else size for size, extent in zip(declared, self.extents(x))]
        return [self.reshape(x, extents)]

    def _reshaped(self, name: str, site: Site) -> Optional[List[Value]]:
        """A Reshape with each known size as a number, since the converter cannot always work them out."""
        x, target = site.inputs
        dims = reshaped_dims(site)
        if x.shape == tuple(dims):
            return [x]
        open_axes = [axis for axis, dim in enumerate(dims) if isinstance(dim, OpenSize)]
        if target.is_constant and target.dtype == "int32" or not least_elements(dims):
            return None
        if len(open_axes) > 1 and target.dtype != "int32":
            return None
        extents = [
            dim if isinstance(dim, int) else -1 if len(open_axes) == 1 else self.pick(target, 0, axis)
            for axis, dim in enumerate(dims)
        ]
        values, raw = bound("Reshape", [x, self.vector(extents)], {}, self.constant)
        (y,) = self._written_as_is(name, Site("Reshape", values, Attrs(raw), RELEASE), raw)
        y.shape = tuple(dims)
        return [y]

    def _replaced(self, site: Site) -> Optional[List[Value]]:
        # An op that is pinned to the CPU stays native, so no rule would help it.
        match = None if "CPU" in self._device.upper() else matching_rule(site)
        if match is None or not self._tracker.allows(match[0], self._site_name):
            return None
        rewrite, replacement = match
        with self._tracker.making(rewrite, self._site_name):
            outputs = replacement(self)
        return [outputs] if isinstance(outputs, Value) else list(outputs)

    def _written_as_is(self, name: str, site: Site, attrs: RawAttrs) -> List[Value]:
        added = self._draft.add(name, site.type, site.inputs, attrs, device=self._device)
        self._tracker.note_op(added.name)
        for value in added.values[:1]:
            if value.shape is None or known(value.shape) is None:
                value.shape = output_dims(site, value.shape)
                value.tensor.set_shape(static_shape(value.shape))
        return added.values


def _with_origin(value: Value, site: Site, entries: Any) -> Value:
    """A copy of `value` with its origin and entries. A constant, or an input of the op, stays as it is."""
    if value.is_constant or value in site.inputs:
        return value
    described = copy.copy(value)
    described.origin = site
    if entries is not None:
        described.entries = tuple(entries.flat)
    return described
