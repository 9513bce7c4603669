"""The table of rewrites: the partial evaluator's own, and the rules."""

from typing import Callable, Dict, List, NamedTuple, Optional, Sequence, Tuple, Union

from ..values import NUMBERS, Site, Unproven, Value
from ..writer import Writer

FIRST_TENSORFLOW = (2, 5)
MAX_LOOP_STEPS = 256
MAX_LOOP_OPS = 20_000  # in one unrolled loop
SELECT_SINCE = (2, 11)  # the first TF-TRT that converts Select, Fill and the comparisons

Replacement = Callable[[Writer], Union[Value, Sequence[Value]]]
_Condition = Callable[[Site], Replacement]


class Rewrite(NamedTuple):
    name: str  # appears in reports and in recorded runs
    sentence: str


class _Rule(NamedTuple):
    rewrite: Rewrite
    condition: _Condition
    data: int
    dtypes: Sequence[str]
    since: Tuple[int, int]


REWRITES: Dict[str, Rewrite] = {}
_RULES: Dict[str, List[_Rule]] = {}


def _listed(name: str, sentence: str) -> Rewrite:
    return REWRITES.setdefault(name, Rewrite(name, sentence))


COMPILED_CALL = _listed(
    "compiled_call", "A jit_compile or noinline function is inlined, so that the converter sees its ops."
)
UNROLLED_LOOP = _listed(
    "unrolled_loop", "A loop of constant length becomes one copy of its body for each step."
)
DECIDED_BRANCH = _listed("decided_branch", "A branch that always goes one way becomes the ops of that way.")
KNOWN_SIZE = _listed("known_size", "A size that is the same for every input becomes a constant.")
FROZEN_VARIABLE = _listed("frozen_variable", "A variable in TensorFlow 1's form becomes a constant weight.")
DROPPED_ASSERTION = _listed(
    "dropped_assertion", "An assertion is dropped, so the model no longer refuses an input that breaks it."
)
EVALUATOR_REWRITES = tuple(REWRITES.values())


def rule(
    op_types: str, data: int = 0, dtypes: Sequence[str] = NUMBERS, since: Tuple[int, int] = FIRST_TENSORFLOW
) -> Callable[[_Condition], _Condition]:
    """Declares a rule. Its function's name is the rule's, and its docstring is the sentence for the user.

    The function states its condition with `require`, and by asking for what it needs to know. It returns
    the replacement, which gives the op's outputs. The input at `data` must have one of `dtypes`. `since`
    is the first TensorFlow that converts the replacement.
    """

    def declare(condition: _Condition) -> _Condition:
        rewrite = _listed(condition.__name__, " ".join(str(condition.__doc__).split()))
        for op_type in op_types.split():
            _RULES.setdefault(op_type, []).append(_Rule(rewrite, condition, data, dtypes, since))
        return condition

    return declare


def has_rule(op_type: str) -> bool:
    return op_type in _RULES


def matching_rule(site: Site) -> Optional[Tuple[Rewrite, Replacement]]:
    for each in _RULES.get(site.type, ()):
        if site.tensorflow >= each.since and site.inputs[each.data].dtype in each.dtypes:
            try:
                return each.rewrite, each.condition(site)
            except Unproven:
                continue
    return None
