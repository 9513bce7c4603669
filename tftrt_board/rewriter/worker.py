"""Rewrites one model, saves it, and checks what was saved. `fixing/rewriter_process.py` writes the job."""

import json
import os
from pathlib import Path
from typing import Any, Dict, List, Mapping, Optional, Sequence

import tensorflow as tf

from . import frozen
from .choices import Choices, covers
from .difference import HALF_TOLERANCE, TOLERANCE, Difference, difference
from .export import Function, save
from .narrowed_graphs import write_narrowed_graphs
from .ranges import overflows
from .rewriting import Rewritten, rewrite
from .rules.table import EVALUATOR_REWRITES, KEPT_NATIVE
from .samples import CannotRun, Sample, at_random, first_line, from_examples, run
from .seeding import seeded_copy
from .source import Source, load
from .top_level import needs_the_top_level, save_at_top_level

_HALVES = (tf.float16.as_datatype_enum, tf.bfloat16.as_datatype_enum)


class Work:
    def __init__(self, job: Mapping[str, Any], source: Source) -> None:
        self._job = job
        self._source = source
        self._specs = source.specs(job["shapes"])
        self._choices = Choices(**job["choices"])
        self.rewritten = rewrite(source, job["shapes"], self._choices)
        nodes = self.rewritten.program.graph_def.node
        has_halves = any("T" in node.attr and node.attr["T"].type in _HALVES for node in nodes)
        self.tolerance = HALF_TOLERANCE if has_halves else TOLERANCE

    def save(self) -> None:
        """Saves the rewritten model. Call it before any model runs, since running can change the state."""
        source, program = self._source, self.rewritten.program
        folder, key = self._job["save"], self._job["signature"]
        if needs_the_top_level(program) and not (program.captures or source.carried):
            save_at_top_level(folder, key, program, self._specs, self._declared_outputs)
        else:
            save(folder, key, self._function(self.rewritten), source.loaded, source.carried)

    def samples(self) -> List[Sample]:
        function = self._source.signature.function
        if self._job["examples"]:
            return from_examples(function, self._specs, self._job["examples"])
        return at_random(function, self._specs, self.rewritten)

    def difference(self, samples: Sequence[Sample]) -> Difference:
        """How far the outputs of the saved model are from the original's, on these samples."""
        saved, key = self._job["save"], self._job["signature"]
        if self.rewritten.has_state:  # reload both, for the same state and the same random numbers
            scratch = self._job["scratch"]
            original = load(seeded_copy(self._job["model"], os.path.join(scratch, "seeded-original")))
            samples = [each._replace(outputs=run(original.signatures[key], each.inputs)) for each in samples]
            saved = seeded_copy(saved, os.path.join(scratch, "seeded-rewritten"))
        rewritten = load(saved)
        return difference(rewritten.signatures[key], samples, self.tolerance)

    def culprit(self, samples: Sequence[Sample]) -> Optional[str]:
        """The name of the rewrite to blame for a mismatch, found by barring one more at a time.

        The rules are barred first, since they rest on the evaluator's own rewrites.
        """
        made = {each.rule for each in self.rewritten.rewrites}
        suspects = [each.name for each in sorted(made, key=lambda each: (each in EVALUATOR_REWRITES, each))]
        for count, suspect in enumerate(suspects, 1):
            without = rewrite(
                self._source, self._job["shapes"], self._choices._replace(barred_rules=suspects[:count])
            )
            if not difference(self._function(without), samples, self.tolerance).problem:
                return suspect
        return None

    def overflows(self, samples: Sequence[Sample]) -> Dict[str, float]:
        return overflows(self.rewritten.program, self._specs, samples)

    def narrowed_graphs(self, sample: Sample) -> List[Dict[str, Any]]:
        return write_narrowed_graphs(
            self._source, self._choices, self.rewritten.program, self._specs, sample, self._job["scratch"]
        )

    @property
    def _declared_outputs(self) -> Mapping[str, Any]:
        return {} if self._job["shapes"] else self._source.signature.outputs

    def _function(self, rewritten: Rewritten) -> Function:
        return Function(rewritten.program, self._specs, self._declared_outputs)


def _outcome(job: Mapping[str, Any]) -> Dict[str, Any]:
    try:
        if job["frozen"]:
            frozen.wrap(**job["frozen"], folder=job["model"], key=job["signature"])
        source = Source(job["model"], job["signature"])
    except Exception as error:  # TensorFlow raises a dozen kinds
        return {"unloadable": first_line(error)}
    if source.changing_references:
        return {"changing_variables": source.changing_references}
    try:
        work = Work(job, source)
    except ValueError as error:
        if not job["shapes"]:
            raise
        return {"unfit_shapes": first_line(error)}
    kept = [each.site for each in work.rewritten.rewrites if each.rule == KEPT_NATIVE]
    unknown = [name for name in job["choices"]["named"] if not any(covers(name, op) for op in kept)]
    if unknown:
        return {"unknown_names": unknown}
    outcome: Dict[str, Any] = {
        "rewrites": [
            [each.rule.name, each.site, each.ops, each.added_kernels, each.added_microseconds]
            for each in work.rewritten.rewrites
        ],
        "too_costly": work.rewritten.too_costly,
        "asserts_left": work.rewritten.live_asserts if job["choices"].get("drop_asserts") else 0,
        "carried": sorted(source.carried),
        "left_out": source.left_out,
        "tolerance": work.tolerance,
    }
    is_changed = bool(work.rewritten.rewrites or job["shapes"])
    if is_changed:
        work.save()
    try:
        samples = work.samples()
    except CannotRun as error:
        return {**outcome, "cannot_run": str(error)}
    largest_error, problem = work.difference(samples) if is_changed else Difference(0, None)
    if problem:
        return {**outcome, "mismatch": problem, "culprit": work.culprit(samples)}
    return {
        **outcome,
        "largest_error": largest_error,
        "tried_shapes": [{key: array.shape for key, array in each.inputs.items()} for each in samples],
        "overflows": work.overflows(samples),
        "narrowed_graphs": work.narrowed_graphs(samples[0]),
    }


def main(job_file: str) -> None:
    job = json.loads(Path(job_file).read_text(encoding="utf-8"))
    # Grappler fuses some ops into kernels that the CPU then refuses.
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    Path(job["outcome"]).write_text(json.dumps(_outcome(job)), encoding="utf-8")
