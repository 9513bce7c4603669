"""What a plan takes for granted, because the files do not tell."""

from __future__ import annotations

from typing import Iterator

from tftrt_board.advice.script.target import Api, Target
from tftrt_board.graph.facts import GraphFacts
from tftrt_board.model.settings import DEFAULT_MINIMUM_SIZE, Settings


def assumptions(facts: GraphFacts, target: Target, known: Settings, planned: Settings) -> Iterator[str]:
    """`known` are the settings that the files state."""
    if facts.work.unknown:
        cause = "a loop's steps" if facts.work.open_loops else "sizes"
        yield f"The FLOPs depend on {cause} that are left open, so this plan weighs all ops alike."
    if is_precision_assumed(known, planned):
        yield "The files do not tell the precision, so the script has TensorFlow's default."
    if target.api is not Api.V2 and planned.max_batch_size is None:
        yield "The files do not tell max_batch_size, so the script takes the largest batch in its SHAPES."
    run = facts.run
    if run.signature is None and len(run.signatures) > 1:
        yield (
            f"These figures count all {len(run.signatures):,} signatures together, but the script "
            f"converts only {target.signature_key}. Choose a signature for its own figures and script."
        )


def is_precision_assumed(known: Settings, settings: Settings) -> bool:
    return known.precision_mode is None and settings.precision_mode == "FP32"


def inferred_minimum(known: Settings, present: Settings, planned: Settings) -> Iterator[str]:
    size = planned.minimum_segment_size
    if known.minimum_segment_size is None and size == present.minimum_segment_size != DEFAULT_MINIMUM_SIZE:
        yield f"The files do not tell minimum_segment_size. The script's {size} is only inferred."
