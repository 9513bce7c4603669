"""Runs rewriter/worker.py in TensorFlow's process, and reads what it found."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Dict, List, Mapping, NamedTuple, Optional, Sequence

from tftrt_board.fixing.given_model import GivenModel
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import UNKNOWN_DIM, Dims
from tftrt_board.model.wording import listing
from tftrt_board.recording.environment import read_answers
from tftrt_board.recording.feeds import Feed
from tftrt_board.recording.toolchain import Toolchain
from tftrt_board.rewriter.choices import Choices

_LAUNCHER = Path(__file__).parent / "launch.py"
# Only oneDNN convolves channels first on a CPU.
# Before this TensorFlow it was experimental, and in 2.5 its batch norm is wrong.
_ONEDNN_SINCE = (2, 9)


class SiteRewrite(NamedTuple):
    """One rewrite, at one op of the model."""

    rule: str
    site: str
    ops: List[str]
    added_kernels: int = 0  # estimated, as is the time
    added_microseconds: float = 0.0


class NarrowedGraph(NamedTuple):
    path: str
    shapes: Dict[str, Dims]


@dataclass
class Attempt:
    model: Path  # saved only if something was rewritten or a size was fixed
    failure: Optional[str] = None  # why the rewritten model must not be kept
    has_crashed: bool = False
    rewrites: List[SiteRewrite] = field(default_factory=list)
    too_costly: List[str] = field(default_factory=list)  # ops whose replacement would cost more than it saves
    asserts_left: int = 0  # although the user wants them dropped
    carried: List[str] = field(default_factory=list)  # the other signatures, which are kept as they were
    left_out: List[str] = field(default_factory=list)
    tolerance: float = 0.0
    largest_error: float = 0.0
    tried_shapes: List[Dict[str, Dims]] = field(default_factory=list)
    overflows: Dict[str, float] = field(default_factory=dict)  # the largest values, by node
    narrowed_graphs: List[NarrowedGraph] = field(default_factory=list)
    notes: List[str] = field(default_factory=list)


class Rewriter:
    def __init__(
        self,
        given: GivenModel,
        toolchain: Toolchain,
        shapes: Mapping[str, Dims],
        examples: Sequence[Feed],
        scratch: Path,
    ) -> None:
        self._given = given
        self._environment = toolchain.environment
        self._variables = {
            "CUDA_VISIBLE_DEVICES": "-1",
            "TF_ENABLE_ONEDNN_OPTS": "1" if toolchain.release >= _ONEDNN_SINCE else "0",
            "TF_CPP_MIN_LOG_LEVEL": "2",
        }
        self._shapes = shapes
        self._examples = examples
        # The first attempt wraps a frozen graph in this SavedModel.
        self.source = str(scratch / "wrapped") if given.frozen else given.path

    def attempt(self, folder: Path, choices: Choices) -> Attempt:
        folder.mkdir()
        frozen, model, outcome_file = self._given.frozen, folder / "model", folder / "outcome.json"
        job = {
            "model": self.source,
            "signature": self._given.signature,
            "frozen": frozen._asdict() if frozen and not Path(self.source).exists() else None,
            "shapes": {key: [None if dim < 0 else dim for dim in dims] for key, dims in self._shapes.items()},
            "examples": [feed._asdict() for feed in self._examples],
            "choices": choices._asdict(),
            "save": str(model),
            "scratch": str(folder),
            "outcome": str(outcome_file),
        }
        (folder / "job.json").write_text(json.dumps(job, default=sorted), encoding="utf-8")
        variables = {**self._variables, "TMPDIR": str(folder)}
        finished = self._environment.run(str(_LAUNCHER), [str(folder / "job.json")], variables)
        outcome = read_answers(outcome_file)
        self._raise_input_errors(outcome)
        if not outcome:
            return Attempt(model, f"The model could not be rewritten: {finished.failure}", has_crashed=True)
        return _attempt(model, outcome)

    def _raise_input_errors(self, outcome: Mapping[str, Any]) -> None:
        if "unloadable" in outcome:
            raise InputError(f"TensorFlow cannot load {self._given.path}: {outcome['unloadable']}")
        if "unknown_names" in outcome:
            names = listing(outcome["unknown_names"])
            raise InputError(
                f"--keep-native: the model has no op or scope that computes under the name {names}"
            )
        if "unfit_shapes" in outcome:
            raise InputError(f"--input-shape: the model does not take these sizes: {outcome['unfit_shapes']}")


def _attempt(model: Path, outcome: Mapping[str, Any]) -> Attempt:
    if "changing_variables" in outcome:
        note = (
            f"The model changes variables in TensorFlow 1's form ({listing(outcome['changing_variables'])}), "
            "which a rewritten model cannot hold."
        )
        return Attempt(model, notes=[note])
    return Attempt(
        model,
        failure=_failure(outcome),
        rewrites=[SiteRewrite(*each) for each in outcome["rewrites"]],
        too_costly=outcome["too_costly"],
        asserts_left=outcome["asserts_left"],
        carried=outcome["carried"],
        left_out=outcome["left_out"],
        tolerance=outcome["tolerance"],
        largest_error=outcome.get("largest_error", 0.0),
        tried_shapes=[_dims(shapes) for shapes in outcome.get("tried_shapes", ())],
        overflows=outcome.get("overflows", {}),
        narrowed_graphs=[
            NarrowedGraph(each["path"], _dims(each["shapes"])) for each in outcome.get("narrowed_graphs", ())
        ],
    )


def _dims(shapes: Mapping[str, Sequence[Optional[int]]]) -> Dict[str, Dims]:
    return {key: tuple(UNKNOWN_DIM if dim is None else dim for dim in dims) for key, dims in shapes.items()}


def _failure(outcome: Mapping[str, Any]) -> Optional[str]:
    if "cannot_run" in outcome:
        cause = " ".join(outcome["cannot_run"].split()).rstrip(".")
        return (
            f"The model cannot be run on the CPU, so its outputs cannot be checked: {cause}. "
            "Give inputs that it accepts with --example FILE.npz."
        )
    if "mismatch" in outcome:
        culprit = outcome["culprit"]
        blamed = f"The rule {culprit}" if culprit else "Inlining and folding"
        return f"{blamed} changes what the model computes: {outcome['mismatch']}."
    return None
