"""Accounts for a converted file that is larger than its original, or has more nodes."""

from __future__ import annotations

from collections import Counter
from typing import List, NamedTuple, Optional

from tftrt_board.advice.findings.context import CheckContext
from tftrt_board.advice.findings.phrases import environment_snippet
from tftrt_board.graph.flatten.entry import Library, segment_function_name, served_top_level
from tftrt_board.model.attrs import Attrs
from tftrt_board.model.graph import ENGINE_OP
from tftrt_board.model.limits import describe_bytes
from tftrt_board.model.run import Finding
from tftrt_board.model.stored import StoredModel, stored_bytes, stored_nodes

_GROWTH = 1.05
_SERVED = "the converted graph"
_FALLBACK = "the engines' fallback copies"
_UNSERVED = "the original's functions, which serving never reaches"
_SAVER = "saver ops and variables"


class _Inventory(NamedTuple):
    nodes: Counter[str]
    bytes: Counter[str]


def _raw_nodes(model: StoredModel) -> int:
    return len(model.graph_def.nodes) + sum(stored_nodes(each) for each in model.graph_def.functions.values())


def _inventory(model: StoredModel) -> _Inventory:
    library, top_level = Library(model.graph_def), served_top_level(model)
    reached = library.reachable(top_level)
    bodies = [top_level, *(library.functions[name].nodes for name in reached)]
    fallbacks = {
        segment_function_name(Attrs(node)) for nodes in bodies for node in nodes if node.op == ENGINE_OP
    }
    nodes = Counter({_SERVED: len(top_level), _SAVER: len(model.graph_def.nodes) - len(top_level)})
    sizes: Counter[str] = Counter()
    for name, function in library.functions.items():
        if name.startswith("__inference__traced_"):
            part = _SAVER
        elif name in fallbacks:
            part = _FALLBACK
        else:
            part = _SERVED if name in reached else _UNSERVED
        nodes[part] += stored_nodes(function)
        sizes[part] += stored_bytes(function)
    return _Inventory(nodes, sizes)


def _disk_bytes(model: StoredModel) -> int:
    assets = (model.engine_assets or {}).values()
    engine_bytes = sum(built.serialized_bytes for builds in assets for built in builds)
    return model.file_bytes + model.variable_bytes + engine_bytes if model.file_bytes else 0


def file_growth(context: CheckContext) -> Optional[Finding]:
    model = context.run.model
    if model is None or not context.run.is_converted:
        return None
    title = _title(context, model)
    if title is None:
        return None
    inventory = _inventory(model)
    node_parts = [f"{count:,} in {part}" for part, count in inventory.nodes.most_common() if count]
    message = [f"Its nodes: {'; '.join(node_parts)}."]
    if size_parts := _size_parts(context, model, inventory):
        message.append(f"Its bytes: {'; '.join(size_parts)}.")
    message.append(
        "Converting freezes the weights into the graph, and each engine keeps its ops as a fallback."
    )
    remedy, snippet = ["This costs disk space and loading time, not speed."], None
    if inventory.nodes[_UNSERVED] and not context.is_at_least(2, 11):
        remedy.append("TensorFlow 2.11+ no longer saves the original's functions.")
    is_all_built = bool(context.engines) and all(engine.built for engine in context.engines)
    if context.is_at_least(2, 13) and is_all_built and inventory.nodes[_FALLBACK]:
        remedy.append(
            "Every engine is built, so the fallbacks can be left out when saving. An input that no engine "
            "serves is then an error."
        )
        snippet = environment_snippet(TF_TRT_EXPERIMENTAL_FEATURES="remove_native_segments")
    return Finding("file_growth", "info", title, " ".join(message), " ".join(remedy), "graph", snippet)


def _title(context: CheckContext, model: StoredModel) -> Optional[str]:
    original = context.run.original_model
    size, nodes, served = _disk_bytes(model), _raw_nodes(model), len(context.graph.ops)
    size_before, nodes_before = (_disk_bytes(original), _raw_nodes(original)) if original else (0, 0)
    if 0 < size_before * _GROWTH < size:
        return f"The model grew from {describe_bytes(size_before)} to {describe_bytes(size)}"
    if 0 < nodes_before < nodes:
        return f"The raw node count rose from {nodes_before:,} to {nodes:,}"
    has_spare_functions = len(model.graph_def.functions) > len(context.engines) + 10
    if nodes > 3 * served + 100 and has_spare_functions:
        return f"The file holds {nodes:,} nodes, and serving reaches {served:,}"
    return None


def _size_parts(context: CheckContext, model: StoredModel, inventory: _Inventory) -> List[str]:
    size = _disk_bytes(model)
    if not size:
        return []
    engine_bytes = sum(built.serialized_bytes for engine in context.engines for built in engine.built or ())
    sizes = {part: inventory.bytes[part] for part in (_FALLBACK, _UNSERVED, _SAVER)}
    sizes.update({"serialized engines": engine_bytes, "the checkpoint": model.variable_bytes})
    sizes[_SERVED] = size - sum(sizes.values())
    return [f"{describe_bytes(count)} in {part}" for part, count in sizes.items() if count > 0.02 * size]
