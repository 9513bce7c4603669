"""Many small made-up models in one, since a conversion takes about as long for many as for one."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tests.dry_build import CONVERTED, SAMPLES, dry_build
from tests.dry_build.verdicts import Verdict
from tests.rewriter.draws import DRAWS, Draw
from tests.rewriter.harness import save
from tftrt_board.catalog import load_run
from tftrt_board.model.run import Recording
from tftrt_board.readers.models import read_model
from tftrt_board.recording.writer import write_recording

_CASE = re.compile(r"(?<![^/])([a-z_0-9]+\.\d+)/")


class Case(NamedTuple):
    function: object
    specs: list
    samples: list  # two lists of arrays


class Built(NamedTuple):
    """One engine."""

    verdict: Verdict
    hazards: list
    op_types: list


def drawn(rule, seed, has_known_axes=False):
    draw = Draw(f"{rule} {seed}")
    function, *inputs = DRAWS[rule](draw)
    samples = draw.two_samples(inputs)
    if has_known_axes:
        return Case(function, [tf.TensorSpec(x.shape, x.dtype) for x in samples[0]], [samples[0]] * 2)
    return Case(function, [each.spec for each in inputs], samples)


def save_together(folder, cases):
    """`cases` has names such as reverse.3. Each gets inputs and a name scope of its own."""

    def model(*tensors):
        remaining, outputs = iter(tensors), []
        for name, case in cases.items():
            with tf.name_scope(name):
                outputs.append(case.function(*(next(remaining) for _ in case.specs)))
        return outputs

    return save(folder, model, *(spec for case in cases.values() for spec in case.specs))


def sample(cases, number):
    arrays = (array for case in cases.values() for array in case.samples[number])
    return {f"x{index}": array for index, array in enumerate(arrays)}


def case_of(op_name):
    found = _CASE.search(op_name)
    return found and found[1]


def built_by_case(model, cases, *flags):
    """For each case, its engines, with the dry build's verdict and with what the table says of them."""
    arrays = {f"{number}/{key}": x for number in (0, 1) for key, x in sample(cases, number).items()}
    np.savez(model / SAMPLES, **arrays)
    # A constant that two cases share would join their engines. Refused, it is copied into each.
    verdicts = dry_build(model, "--keep", "--minimum-segment-size=1", *flags, TF_TRT_OP_DENYLIST="Const")
    assert verdicts[0].engine, verdicts
    converted = replace(read_model(str(model / CONVERTED)), tensorflow_version=tf.__version__)
    analysis = load_run(write_recording(model / "runs" / "-".join(["with", *flags]), Recording(converted)))
    by_case = defaultdict(list)
    for verdict in verdicts:
        ops = [analysis.graph.ops[name] for name in analysis.graph.engines[verdict.engine].members]
        name = next(filter(None, (case_of(op.name) for op in ops if op.type != "Const")), None)
        hazards = [each for each in analysis.hazards if each.engine == verdict.engine]
        by_case[name].append(Built(verdict, hazards, [op.type for op in ops if not op.is_plumbing]))
    return by_case
