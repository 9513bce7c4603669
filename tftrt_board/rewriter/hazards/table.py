"""The table of hazards, each with its condition, its sentence and its repair."""

import functools
from typing import Callable, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple, Union

from ..rules.table import FIRST_TENSORFLOW, Condition, Match, Rule, sentence_of
from ..values import NUMBERS, Build, Site, Unproven

FAILS, CRASHES, WRONG = "fails", "crashes", "wrong"
DYNAMIC, IMPLICIT, BOTH = (True,), (False,), (True, False)  # the values of use_dynamic_shape
_ALWAYS = (1, 0)

# True if the graph decides that the hazard strikes. Otherwise, it may be the words for what that depends on.
_Condition = Callable[[Site], Union[bool, str]]


class Hazard:
    """Its name is the function's, and its sentence for the user is that function's docstring."""

    def __init__(
        self,
        condition: _Condition,
        effect: str,
        since: Tuple[int, int],
        modes: Sequence[bool],
        needs_engine: bool,
    ) -> None:
        self.name = condition.__name__
        self.sentence = sentence_of(condition)
        self.effect = effect
        self.since = since
        self.modes = modes
        self.needs_engine = needs_engine
        self.is_usually_harmless = False  # then only the plan names it, and no finding
        self.own_remedy: Optional[str] = None  # what the user can do, where `fix` leaves the op as it is
        self.repairs: List[Rule] = []  # if none holds, `fix` keeps the op native
        self.condition = condition

    def repair(
        self, data: int = 0, dtypes: Sequence[str] = NUMBERS, since: Tuple[int, int] = FIRST_TENSORFLOW
    ) -> Callable[[Condition], Condition]:
        """Declares a rule that is tried only where this hazard holds. `rules.table.rule` says more."""

        def declare(condition: Condition) -> Condition:
            self.repairs.append(Rule(condition, data, dtypes, since))
            return condition

        return declare

    def matching_repairs(self, site: Site) -> Iterator[Match]:
        return filter(None, (each.match(site) for each in self.repairs))

    def applies(self, tensorflow: Tuple[int, int], build: Build) -> bool:
        return tensorflow >= self.since and build.use_dynamic_shape in self.modes


class Risk(NamedTuple):
    """A hazard that holds for one op."""

    hazard: Hazard
    depends_on: Optional[str]  # None if the graph decides that it strikes


HAZARDS: Dict[str, Hazard] = {}
_BY_OP_TYPE: Dict[str, List[Hazard]] = {}


def hazard(
    op_types: str,
    effect: str,
    since: Tuple[int, int] = _ALWAYS,
    modes: Sequence[bool] = BOTH,
    needs_engine: bool = False,
) -> Callable[[_Condition], Hazard]:
    """Declares a hazard of these ops, from the TensorFlow `since` on, in these batch modes.

    The function sees the shapes as TensorRT does, and gives no alarm if it asks for what is not known.
    With `needs_engine` it can also look at the op's output and at the engine's edges. The rewriter knows
    neither, so `fix` finds such a hazard in the conversion, and then keeps its op native.
    """

    def declare(condition: _Condition) -> Hazard:
        declared = HAZARDS[condition.__name__] = Hazard(condition, effect, since, modes, needs_engine)
        for op_type in op_types.split():
            _BY_OP_TYPE.setdefault(op_type, []).append(declared)
        return declared

    return declare


@functools.lru_cache(maxsize=1024)
def hazards_of(op_type: str, tensorflow: Tuple[int, int], build: Build) -> Sequence[Hazard]:
    return [each for each in _BY_OP_TYPE.get(op_type, ()) if each.applies(tensorflow, build)]


def risks_at(site: Site) -> List[Risk]:
    risks = []
    for each in hazards_of(site.type, site.tensorflow, site.build):
        try:
            answer = (site.output is not None or not each.needs_engine) and each.condition(site)
        except Unproven:
            continue
        if answer:
            risks.append(Risk(each, answer if isinstance(answer, str) else None))
    return risks
