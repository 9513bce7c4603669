"""Made-up graphs, for what no real conversion shows, and helpers for the real ones."""

import functools
import re
from dataclasses import replace

from tests.corpus import ALL_CASES, converted, corpus
from tftrt_board.advice.analysis import Analysis
from tftrt_board.catalog import load_run
from tftrt_board.graph.flow import in_flow_order
from tftrt_board.model.graph import Constant, Engine, Graph, Op, Tensor, TensorSpec
from tftrt_board.model.run import Recording, Run, Version
from tftrt_board.model.stored import StoredModel

_TERSE_CASES = re.compile(r".*(resnet50|uncalibrated|bert96|mobilenet|resnet152v2)")
VERBOSE_CASES = [case for case in ALL_CASES if not _TERSE_CASES.fullmatch(case)]

# Models of benchmarks/accuracy, converted in both batch modes.
RECORDED_MODELS = ["early_exit", "gpt", "mixed_types", "preprocessing", "yolo"]


@functools.lru_cache(maxsize=None)
def logged(case):
    return load_run(str(converted(case)), log=str(corpus(f"{case}/convert.log")))


@functools.lru_cache(maxsize=None)
def recorded(model, mode):
    return load_run(str(corpus(f"models/{model}/{mode}")))


def altered(analysis, **fields):
    return Analysis(replace(analysis.run, **fields))


def bare(analysis):
    """The model alone, as most users bring it."""
    return altered(analysis, log=None, original=None, recording=Recording())


def codes(analysis):
    ops = analysis.graph.ops
    return {name: reason.code for name, reason in analysis.reasons.items() if not ops[name].is_plumbing}


class Builder:
    def __init__(self):
        self.ops = {}
        self.engines = {}

    def add(self, op_type, *inputs, name=None, engine=None, device="", **attrs):
        name = name or f"{op_type}_{len(self.ops)}"
        tensors = [each if isinstance(each, Tensor) else Tensor(each, 0) for each in inputs]
        attrs.setdefault("T", "float32")
        self.ops[name] = Op(name, name, op_type, tensors, (), attrs, device, engine)
        if engine:
            self.engines.setdefault(engine, Engine(engine))
        return name

    def input(self, *dims, dtype="float32", name=None):
        shape = None if dims == (None,) else dims
        return self.add("Placeholder", name=name, dtype=dtype, shape=TensorSpec(None, shape))

    def weights(self, *dims, engine=None):
        return self.add("Const", engine=engine, dtype="float32", value=Constant("float32", dims, None))

    def ints(self, values, shape=None):
        flat = tuple(values) if isinstance(values, list) else (values,)
        shape = shape or ((len(flat),) if isinstance(values, list) else ())
        return self.add("Const", dtype="int32", value=Constant("int32", shape, flat))

    def chain(self, op_type, source, count, engine=None):
        for _ in range(count):
            source = self.add(op_type, source, engine=engine)
        return source

    def graph(self):
        inputs = [op.id for op in self.ops.values() if op.type == "Placeholder"]
        return in_flow_order(Graph(self.ops, self.engines, inputs))

    def analysis(self, tensorflow=(2, 13), **fields):
        version = Version(*tensorflow, estimated=False)
        fields.setdefault("is_converted", True)
        return Analysis(Run("made-up", self.graph(), StoredModel(None), tensorflow=version, **fields))
