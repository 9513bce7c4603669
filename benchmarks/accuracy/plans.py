"""Print how far each model's plan agrees with a real conversion under the plan's settings.

Usage, from the project's root: python -m benchmarks.accuracy.plans DIRECTORY PYTHON [SET]
PYTHON has the `converter` extra. SET is held-out unless given. Conversions are kept in DIRECTORY.
"""

import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.accuracy.convert import USUAL, Job, convert, model_alone, saved_models, with_evidence
from benchmarks.accuracy.measure import print_table
from tftrt_board.advice.plan import Placement, Plan
from tftrt_board.model.settings import SETTINGS, Settings
from tftrt_board.model.wording import percent

MOST_POINTS_OFF = 2
EVIDENCE = {"with log and settings": with_evidence, "model alone": model_alone}
# The plan's other settings, such as the workspace, do not decide which ops go into engines.
PLACING = ("use_dynamic_shape", "minimum_segment_size", "max_engines", "op_denylist")


class Trial(NamedTuple):
    evidence: str
    plan: Plan
    job: Job  # the conversion that follows the plan

    def outcome(self):
        counts = model_alone(self.job.folder).counts
        return Placement(counts.engine_count, counts.coverage, None)


def changed_settings(plan):
    planned = {name: getattr(plan.settings, name) for name in PLACING}
    return Settings(**{name: value for name, value in planned.items() if value != SETTINGS[name].default})


def trials_of(first):
    for evidence, load in EVIDENCE.items():
        plan = load(first.folder).plan
        if plan is not None and plan.change:
            yield Trial(evidence, plan, Job(first.source, USUAL.overridden_by(changed_settings(plan))))


def agrees(predicted, real):
    points_off = 100 * abs(predicted.coverage - real.coverage)
    return predicted.engine_count == real.engine_count and points_off <= MOST_POINTS_OFF


def describe(placement):
    return f"{placement.engine_count}, {percent(placement.coverage)}"


def main(directory, python, set_name="held-out"):
    firsts = [Job(source, USUAL) for source in saved_models(Path(directory).resolve(), python, set_name)]
    convert(firsts, python)
    trials = [trial for first in firsts for trial in trials_of(first)]
    convert(list(dict.fromkeys(trial.job for trial in trials)), python)
    rows, verdicts = [], {evidence: [] for evidence in EVIDENCE}
    for trial in trials:
        plan, real, folder = trial.plan, trial.outcome(), trial.job.folder
        is_right = agrees(plan.predicted, real)
        verdicts[trial.evidence].append(is_right)
        placements = map(describe, (plan.now, plan.predicted, real))
        rows.append(
            [folder.parent.name, trial.evidence, folder.name, *placements, "yes" if is_right else "NO"]
        )
    print_table(["model", "evidence", "plan", "before", "predicted", "real", "agrees"], rows)
    totals = [[evidence, len(firsts), len(found), sum(found)] for evidence, found in verdicts.items()]
    print_table(["evidence", "models", "plans that move ops", "agree"], totals)


if __name__ == "__main__":
    main(*sys.argv[1:])
