"""The table of hazards and the dry build agree, both ways, on seeded random graphs.

Set TFTRT_TEST_BATCHES to try more of them.
"""

import os

import pytest

pytest.importorskip("tensorflow", reason="needs the `converter` extra")

from tests.dry_build.verdicts import OK, UNCHECKED
from tests.rewriter import examples
from tests.rewriter.random_graphs import random_case
from tests.rewriter.side_by_side import built_by_case, save_together

pytestmark = [pytest.mark.converter, pytest.mark.usefixtures("without_grappler")]

BATCHES = range(int(os.environ.get("TFTRT_TEST_BATCHES", "3")))
GRAPHS_IN_A_BATCH = 100
MODES = [[], ["--no-layout-pass"], ["--implicit-batch"]]
UNSEEN_BY_A_DRY_BUILD = {
    "dropped_rounding",
    "dropped_widening",
    "choice_of_many_rows",
}  # precision, and memory


def disagrees(engine):
    if engine.verdict.word == OK:
        return any(each.depends_on is None for each in engine.hazards)
    return engine.verdict.word != UNCHECKED and not engine.hazards


@pytest.mark.parametrize("batch", BATCHES)
def test_the_table_and_the_dry_build_agree(batch, tmp_path):
    seeds = range(batch * GRAPHS_IN_A_BATCH, (batch + 1) * GRAPHS_IN_A_BATCH)
    cases = {f"graph.{seed}": random_case(seed) for seed in seeds}
    built = built_by_case(save_together(tmp_path, cases), cases, *MODES[batch % len(MODES)])
    engines = [(name, engine) for name, engines in built.items() for engine in engines]
    assert not [
        (name, engine.verdict[:2], [each.hazard.name for each in engine.hazards], engine.op_types)
        for name, engine in engines
        if disagrees(engine)
    ]
    words = [engine.verdict.word for _, engine in engines]
    assert words.count(UNCHECKED) < len(words) / 20 < words.count(OK) < len(words)


def test_each_example_has_its_hazard_and_the_dry_build_confirms_it(tmp_path):
    cases = examples.cases()
    built = built_by_case(save_together(tmp_path, cases), cases)
    for name in cases:
        hazard = name.partition(".")[0]
        found = {each.hazard.name for engine in built[name] for each in engine.hazards}
        words = {engine.verdict.word for engine in built[name]}
        if hazard == "safe":
            assert (name, found, words) == (name, set(), {OK})
        elif hazard not in UNSEEN_BY_A_DRY_BUILD:
            assert hazard in found and words - {OK, UNCHECKED}, (name, found, words)
