"""A malformed op gets no answer from a rule, and a mistake in a rule is not taken for one. All made up."""

import contextlib
import random

import pytest

from tests.graph_builder import Builder
from tftrt_board.converter.reasons.candidate import Rules
from tftrt_board.converter.reasons.converters import all_converters, usual_tensorrt
from tftrt_board.converter.reasons.restrictions import CHECKS
from tftrt_board.converter.reasons.validator import Operands, Validator
from tftrt_board.graph import work
from tftrt_board.graph.shapes import infer_specs
from tftrt_board.graph.shapes.accessors import Undecided
from tftrt_board.graph.shapes.tensor_info import RULES
from tftrt_board.model.graph import Constant, TensorSpec

OP_TYPES = sorted({*RULES, *all_converters()} - {"Const"})
OPS_OF_EACH_TYPE = 100
NUMBERS = [0, 0, 1, 1, 1, 2, 2, 3, -1, -1, -2, 7, -9, 2**63 - 1, -(2**63)]
RULE_SETS = [
    Rules(release, usual_tensorrt(release), dynamic, int8=True)
    for release, dynamic in [((1, 15), False), ((2, 5), True), ((2, 13), False), ((2, 13), True)]
]
INT_ATTRS = """
    axis batch_dims begin_mask block_size channels ellipsis_mask end_mask new_axis_mask num num_elements
    num_split shrink_axis_mask adj_x adj_y transpose_a keep_dims is_training pad_per_class
    pad_to_max_output_size
"""
LIST_ATTRS = "dilations explicit_paddings ksize ksizes rates squeeze_dims strides"
TEXT_ATTRS = {
    "padding": ["SAME", "VALID", "EXPLICIT"],
    "data_format": ["NHWC", "NCHW", "NDHWC", "NC", "N", ""],
    "src_format": ["NHWC", "HW", "N"],
    "dst_format": ["NCHW", "XY"],
    "equation": ["ab,bc->ac", "...a,a->...", "a->z", "abc...d->...q", "ab", ",", ""],
    "DstT": ["int32", "float32"],
    "output_type": ["int32"],
    "T": ["float32", "float32", "int32", "variant"],
}
OF_ANY_TYPE = [0, 1.5, "x", [], ["x"], [1.5], TensorSpec(), [TensorSpec()], Constant("int32", (), (1,))]


class Nonsense(Builder):
    """Each op has inputs of its own, so that what one rule makes of them does not spoil the next."""

    def __init__(self, seed):
        super().__init__()
        self.random = random.Random(seed)
        self.pick = self.random.choice

    def numbers(self, count):
        pool = self.pick([NUMBERS, [1], [0, 1, 2], [-1, 0, 1]])
        return [self.pick(pool) for _ in range(count)]

    def dims(self):
        return [self.pick([-1, 1, 2, 4, 4, 6, 0, 2**62]) for _ in range(self.pick([0, 1, 2, 3, 4, 4, 4, 5]))]

    def tensor(self, is_first):
        kind = self.pick(["computed", "computed", "any"]) if is_first else "any"
        if kind == "computed":
            return self.input(*self.dims())
        makers = [
            lambda: self.input(*self.dims(), dtype=self.pick(["float32", "int32"])),
            lambda: self.input(None),
            lambda: self.weights(*self.dims()),
            lambda: self.add("Shape", self.input(*self.dims())),
            lambda: self.add("TensorListReserve", self.ints(self.numbers(2)), self.ints(3)),
            lambda: self.ints(self.pick(NUMBERS)),
            *[lambda: self.ints(self.numbers(self.pick([0, 1, 1, 2, 4, 5, 8])))] * 4,
        ]
        return self.pick(makers)()

    def attributes(self):
        attrs = {name: self.pick([0] * 12 + NUMBERS[:-2]) for name in INT_ATTRS.split()}
        attrs["block_size"] = self.pick(NUMBERS)
        attrs.update({name: self.numbers(self.pick([0, 1, 4, 4, 5, 8])) for name in LIST_ATTRS.split()})
        attrs.update({name: self.pick(texts) for name, texts in TEXT_ATTRS.items()})
        attrs["shape"] = attrs["element_shape"] = TensorSpec(None, tuple(self.dims()))
        for name in self.random.sample(sorted(attrs), 4):
            del attrs[name]
        for name in self.random.sample(sorted(attrs), 3):
            attrs[name] = self.pick(OF_ANY_TYPE)
        return attrs

    def op(self, op_type):
        count = self.pick([0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6])
        inputs = [self.tensor(is_first=not position) for position in range(count)]
        return self.ops[self.add(op_type, *inputs, **self.attributes())]


def judge_in_every_way(made, ops):
    shapes = infer_specs(made.graph())
    estimate = work.estimate_work(shapes)
    assert all(flops >= 0 for flops in estimate.flops.values())
    for op in ops:
        assert all(dim >= -1 for spec in shapes[op.id] for dim in spec.shape or ())
    for rules in RULE_SETS:
        validator = Validator(rules, Operands(shapes, rules), set(), set())
        for op in ops:
            refusal = validator.refusal(op)
            assert refusal is None or refusal.explanation


def run_every_check(candidate, checks):
    """In the validator, an earlier refusal keeps most malformed ops from most checks."""
    for name in checks:
        with contextlib.suppress(Undecided):
            refusal = CHECKS[name](candidate)
            assert refusal is None or refusal.explanation


@pytest.mark.parametrize("op_type", OP_TYPES)
def test_malformed_ops_raise_nothing(op_type, monkeypatch):
    judge_use = Validator._unfit_use

    def judge_use_thoroughly(validator, candidate, converter):
        run_every_check(candidate, converter.checks)
        return judge_use(validator, candidate, converter)

    monkeypatch.setattr(Validator, "_unfit_use", judge_use_thoroughly)
    made = Nonsense(seed=op_type)
    judge_in_every_way(made, [made.op(op_type) for _ in range(OPS_OF_EACH_TYPE)])


TYPOS = {
    AttributeError: lambda first, *rest: first.atrs,
    TypeError: lambda *arguments: len(None),
    IndexError: lambda *arguments: arguments[9],
    KeyError: lambda *arguments: {}["padding"],
    ValueError: lambda *arguments: max([]),
    ZeroDivisionError: lambda *arguments: 1 // 0,
}


@pytest.mark.parametrize("error", TYPOS)
@pytest.mark.parametrize(
    ("table", "key", "result"),
    [(RULES, "MatMul", "reasons"), (work._FACTORS, "MatMul", "work"), (CHECKS, "matrices", "reasons")],
    ids=["shape rule", "FLOP rule", "converter check"],
)
def test_a_typo_in_a_rule_surfaces(monkeypatch, table, key, result, error):
    made = Builder()
    made.add("Identity", made.add("MatMul", made.input(-1, 4), made.weights(4, 4)))
    assert getattr(made.analysis(), result)
    monkeypatch.setitem(table, key, TYPOS[error])
    with pytest.raises(error):
        getattr(made.analysis(), result)
