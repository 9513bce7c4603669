"""Analyses of real conversions, which tests share and must not change."""

import functools
import re
from dataclasses import replace

from tests.corpus import ALL_CASES, converted, corpus
from tftrt_board.advice.analysis import Analysis
from tftrt_board.catalog import load_run
from tftrt_board.model.run import Recording
from tftrt_board.readers.converter_log import read_logs

_TERSE_CASES = re.compile(r".*(resnet50|uncalibrated|bert96|mobilenet|resnet152v2)")
VERBOSE_CASES = [case for case in ALL_CASES if not _TERSE_CASES.fullmatch(case)]

# Models of benchmarks/accuracy, converted in both batch modes.
RECORDED_MODELS = ["early_exit", "gpt", "mixed_types", "preprocessing", "yolo"]


@functools.lru_cache(maxsize=None)
def cached_run(path):
    """`load_run`, for files that never change."""
    return load_run(path)


@functools.lru_cache(maxsize=None)
def logged(case):
    return load_run(str(converted(case)), log=str(corpus(f"{case}/convert.log")))


def recorded(model, mode):
    return cached_run(corpus(f"models/{model}/{mode}"))


def altered(analysis, **fields):
    return Analysis(replace(analysis.run, **fields))


def served(model, *lines):
    """With these lines for its log."""
    (log,) = read_logs("\n".join(lines), "serve.log")
    return altered(cached_run(model), log=log)


def bare(analysis):
    """The model alone, as most users bring it."""
    return altered(analysis, log=None, original=None, recording=Recording())


def codes(analysis):
    ops = analysis.graph.ops
    return {name: reason.code for name, reason in analysis.reasons.items() if not ops[name].is_plumbing}
