"""Accounts for a converted file that is larger than its original, or has more nodes."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple, Optional

from tftrt_board.analysis.findings import snippets
from tftrt_board.analysis.findings.context import CheckContext
from tftrt_board.analysis.flatten.entry import Library, segment_function_name, served_top_level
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
    return len(model.graph_def.node) + sum(stored_nodes(each) for each in model.graph_def.library.function)


def _inventory(model: StoredModel) -> _Inventory:
    library, top_level = Library(model.graph_def), served_top_level(model)
    reached = library.reachable(top_level)
    bodies = [top_level, *(library.functions[name].node_def for name in reached)]
    fallbacks = {
        segment_function_name(Attrs(node)) for nodes in bodies for node in nodes if node.op == ENGINE_OP
    }
    nodes = Counter({_SERVED: len(top_level), _SAVER: len(model.graph_def.node) - len(top_level)})
    sizes: Counter[str] = Counter()
    for name, function in library.functions.items():
        part = _FALLBACK if name in fallbacks else _SERVED if name in reached else _UNSERVED
        part = _SAVER if name.startswith("__inference__traced_") else part
        nodes[part] += stored_nodes(function)
        sizes[part] += stored_bytes(function)
    return _Inventory(nodes, sizes)


def _disk_bytes(model: StoredModel) -> int:
    plans = sum(plan.plan_bytes for built in (model.engine_assets or {}).values() for plan in built)
    return model.file_bytes + model.variable_bytes + plans if model.file_bytes else 0


def file_growth(context: CheckContext) -> Optional[Finding]:
    model, original = context.run.model, context.run.original_model
    if model is None or not context.run.is_converted:
        return None
    size, nodes = _disk_bytes(model), _raw_nodes(model)
    size_before, nodes_before = (_disk_bytes(original), _raw_nodes(original)) if original else (0, 0)
    if 0 < size_before * _GROWTH < size:
        title = f"The model grew from {describe_bytes(size_before)} to {describe_bytes(size)}"
    elif 0 < nodes_before < nodes:
        title = f"The raw node count rose from {nodes_before:,} to {nodes:,}"
    elif (
        nodes > 3 * len(context.graph.ops) + 100
        and len(model.graph_def.library.function) > len(context.engines) + 10
    ):
        title = f"The file holds {nodes:,} nodes, and serving reaches {len(context.graph.ops):,}"
    else:
        return None
    inventory = _inventory(model)
    plans = sum(plan.plan_bytes for engine in context.engines for plan in engine.built or ())
    sizes = {part: inventory.bytes[part] for part in (_FALLBACK, _UNSERVED, _SAVER)}
    sizes.update({"built TensorRT plans": plans, "the checkpoint": model.variable_bytes})
    sizes[_SERVED] = size - sum(sizes.values())
    node_parts = [f"{count:,} in {part}" for part, count in inventory.nodes.most_common() if count]
    size_parts = [
        f"{describe_bytes(count)} in {part}" for part, count in sizes.items() if count > 0.02 * size
    ]
    can_remove = context.is_at_least(2, 13) and plans > 0
    return Finding(
        "file_growth",
        "info",
        title,
        f"Its nodes: {'; '.join(node_parts)}."
        + (f" Its bytes: {'; '.join(size_parts)}." if size and size_parts else "")
        + " Converting freezes the weights into the graph, and each engine keeps its ops as a fallback.",
        "This costs disk space and loading time, not speed."
        + (
            " TensorFlow 2.11+ no longer saves the original's functions."
            if inventory.nodes[_UNSERVED] and not context.is_at_least(2, 11)
            else ""
        )
        + (" Once every engine is built, the fallbacks can be left out." if can_remove else ""),
        "graph",
        snippets.environment(TF_TRT_EXPERIMENTAL_FEATURES="remove_native_segments") if can_remove else None,
    )
