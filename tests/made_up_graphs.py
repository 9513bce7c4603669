"""Made-up graphs, for what no real conversion in the corpus shows."""

from tensorboard.compat.proto import graph_pb2, meta_graph_pb2, types_pb2

HOSTILE = "=cmd|'<img src=x onerror=window.hacked=1></script><!--&\"\x01"


def graph_def(nodes):
    """From (name, op type, inputs)."""
    graph = graph_pb2.GraphDef()
    for name, op_type, inputs in nodes:
        node = graph.node.add(name=name, op=op_type, input=inputs)
        node.attr["dtype" if op_type in ("Placeholder", "Const") else "T"].type = types_pb2.DT_FLOAT
    return graph


def write(path, graph):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(graph.SerializeToString())
    return path


def chain(length):
    steps = [(f"step_{n}/Relu", "Relu", [f"step_{n - 1}/Relu" if n else "x"]) for n in range(length)]
    return graph_def([("x", "Placeholder", []), *steps])


def hostile():
    return graph_def(
        [
            ("constructor", "Placeholder", []),
            ("__proto__", "Relu", ["constructor"]),
            (f"{HOSTILE}/a", "Tanh", ["__proto__"]),
            (f"{HOSTILE}/b", "<b>Op</b>", [f"{HOSTILE}/a"]),
        ]
    )


def opaque_engine():
    """As TF 1.7 wrote it: a plan, and no native segment."""
    graph = graph_def([("x", "Placeholder", []), ("out", "Softmax", ["my_trt_op0"])])
    engine = graph.node.add(name="my_trt_op0", op="TRTEngineOp", input=["x"])
    engine.attr["serialized_engine"].s = bytes(500)
    for key in ("InT", "OutT"):
        engine.attr[key].list.type.append(types_pb2.DT_FLOAT)
    return graph


def two_signatures():
    """As TF2 saves them: a function for each."""
    meta = meta_graph_pb2.MetaGraphDef(graph_def=graph_def([("x", "Placeholder", [])]))
    for key, op_type in (("serving_default", "Relu"), ("other", "Tanh")):
        function = meta.graph_def.library.function.add(ret={"y": f"{op_type}:y:0"})
        function.signature.name = key
        function.signature.input_arg.add(name="x", type=types_pb2.DT_FLOAT)
        function.signature.output_arg.add(name="y", type=types_pb2.DT_FLOAT)
        function.node_def.add(name=op_type, op=op_type, input=["x"])
        meta.graph_def.node.add(name=key, op="PartitionedCall", input=["x"]).attr["f"].func.name = key
        meta.signature_def[key].inputs["x"].name = "x:0"
        meta.signature_def[key].outputs["y"].name = f"{key}:0"
    return meta
