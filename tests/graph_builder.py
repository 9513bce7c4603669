"""Builds made-up flat graphs op by op, for what no real conversion shows."""

from tftrt_board.advice.analysis import Analysis
from tftrt_board.graph.flow import in_flow_order
from tftrt_board.model.graph import Constant, Engine, Graph, Op, Tensor, TensorSpec
from tftrt_board.model.run import Run, Version
from tftrt_board.model.stored import StoredModel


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


def made_up_segments(*sizes_and_engines):
    made = Builder()
    x, firsts = made.input(-1, 4), []
    for size, engine in sizes_and_engines:
        firsts.append(made.add("Relu", made.add("Cumsum", x), engine=engine))
        x = made.chain("Relu", firsts[-1], size - 1, engine)
    return made, firsts
