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
    """As TF 1.7 wrote it: a serialized engine, and no native segment."""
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


def add_engine(graph, name, source, nodes):
    """An engine with one input, which its nodes read as "input". Its last node is its result."""
    types = {node_name: op_type for node_name, op_type, _ in nodes}

    def in_function(node_name):
        if node_name == "input":
            return node_name
        output = {"Mul": "z", "Relu": "activations", "Const": "output", "Transpose": "y"}[types[node_name]]
        return f"{node_name}:{output}:0"

    function = graph.library.function.add(ret={"output": in_function(nodes[-1][0])})
    function.signature.name = f"{name}_native_segment"
    function.signature.input_arg.add(name="input", type=types_pb2.DT_FLOAT)
    function.signature.output_arg.add(name="output", type=types_pb2.DT_FLOAT)
    for node_name, op_type, inputs in nodes:
        function.node_def.add(name=node_name, op=op_type, input=map(in_function, inputs))
    engine = graph.node.add(name=name, op="TRTEngineOp", input=[source])
    engine.attr["segment_func"].func.name = function.signature.name
    for key in ("InT", "OutT"):
        engine.attr[key].list.type.append(types_pb2.DT_FLOAT)


def converted_chain(*parts):
    """From the input on: a number is an engine of so many Relus, and an op type is one native op."""
    graph, source = graph_def([("x", "Placeholder", [])]), "x"
    for index, part in enumerate(parts):
        if isinstance(part, str):
            name = f"part_{index}/{part}"
            graph.MergeFrom(graph_def([(name, part, [source])]))
        else:
            name = f"TRTEngineOp_{index}"
            relus = [f"part_{index}/Relu_{number}" for number in range(part)]
            nodes = [(relu, "Relu", [before]) for relu, before in zip(relus, ["input", *relus])]
            add_engine(graph, name, source, nodes)
        source = name
    return graph


def dense_net(widths=(8, 8, 8), stage="frozen", activation="Relu", join="Maximum"):
    """With Keras's default names. `stage` is "trained", "frozen", "folded" or "traced"."""
    graph, last, inputs = graph_def([("x", "Placeholder", [])]), "x", 8
    for index, width in enumerate(widths):
        scope, dims = f"dense_{index}", [{"size": inputs}, {"size": width}]
        is_folded = stage in ("folded", "traced")
        weights = graph.node.add(name=f"{scope}/read" if is_folded else f"{scope}/kernel", op="Const")
        if stage == "trained":
            weights.op = "VariableV2"
            weights.attr["shape"].shape.MergeFrom(type(weights.attr["shape"].shape)(dim=dims))
        else:
            tensor = weights.attr["value"].tensor
            tensor.MergeFrom(type(tensor)(dtype=types_pb2.DT_FLOAT, tensor_shape={"dim": dims}))
        reads = [] if is_folded else [(f"{scope}/read", "Identity", [weights.name])]
        layer = [
            (f"{scope}/MatMul", "MatMul", [last, f"{scope}/read"]),
            (f"{scope}/{activation}", activation, [f"{scope}/MatMul"]),
            (f"{scope}/join", join, [f"{scope}/{activation}", f"{scope}/MatMul"]),
        ]
        graph.MergeFrom(graph_def([*reads, *layer]))
        last, inputs = f"{scope}/join", width
    graph.MergeFrom(graph_def([("y", "Identity", [last])]))
    if stage == "traced":
        graph.node.add(name="ConstantFolding/scale", op="Const")
    return graph
