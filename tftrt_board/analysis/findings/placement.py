"""Findings about why ops stayed native, each with the setting or the edit that would move them."""

from __future__ import annotations

from typing import Any, Dict, List, Optional

from tftrt_board.analysis.counts import percent
from tftrt_board.analysis.findings import snippets
from tftrt_board.analysis.findings.context import CheckContext, Outcome, ids
from tftrt_board.analysis.reasons import reason_wording
from tftrt_board.analysis.wording import listing, plural, tally
from tftrt_board.model.graph import Op, is_from_layout_pass
from tftrt_board.model.log import Sign
from tftrt_board.model.run import Finding
from tftrt_board.model.settings import DEFAULT_CAP, Change

# Less than this share of the model is not worth a warning, and less than a fifth of it not a word.
_WORTH_A_WARNING = 0.05


def implicit_batch(context: CheckContext) -> Optional[Finding]:
    ops = context.native_with("needs_dynamic_shape")
    if not ops or not context.run.is_converted:
        return None
    capped = context.predict(Change(use_dynamic_shape=True))
    lifted = (
        context.predict(Change(use_dynamic_shape=True, max_engines=0))
        if capped and capped.engines >= DEFAULT_CAP
        else None
    )
    lifts_cap = bool(capped and lifted and lifted.engines > capped.engines)
    outcome = lifted if lifts_cap else capped
    cost = max(outcome.gain, 0.0) if outcome else len(ops) / context.op_count
    if cost < _WORTH_A_WARNING / 5:
        return None
    is_available = context.is_at_least(2, 5)
    remedy = (
        "Convert in dynamic-shape mode."
        if is_available
        else "Dynamic-shape mode needs TensorFlow 2.5 or newer."
    )
    if capped:
        remedy += f" With dynamic shapes: {capped}."
    if lifts_cap:
        remedy += f" With dynamic shapes and no cap: {lifted}."
    cap: Dict[str, Any] = {"max_engines": 0} if lifts_cap else {}
    snippet = snippets.conversion(
        context, use_dynamic_shape=True, dynamic_shape_profile_strategy="Optimal", **cap
    )
    evidence, quotes = context.support(ops)
    return Finding(
        "implicit_batch",
        "warning" if cost >= _WORTH_A_WARNING and is_available else "info",
        f"Implicit batch mode keeps {'most ops' if cost > 0.5 else plural(len(ops), 'op')} native",
        "In implicit batch mode, the default, TensorRT cannot work on shapes or across the batch. That "
        f"refuses {plural(len(ops), 'op')}: {tally(op.type for op in ops)}. Each also cuts the segments "
        "around it.",
        remedy,
        evidence,
        snippet if is_available else None,
        ops=ids(ops),
        quotes=quotes,
        cost=cost,
        change=outcome and outcome.change,
    )


def engine_cap(context: CheckContext) -> Optional[Finding]:
    ops, cap = context.native_with("engine_cap"), None if context.run.predicted else context.log.cap
    logged = cap if cap and cap.limit and cap.segments and cap.segments > cap.limit else None
    if not ops and not logged:
        return None
    outcome = context.predict(Change(max_engines=0))
    limit = logged.limit if logged else context.counts.engine_count
    found = (
        f"the {limit} largest of {logged.segments} segments"
        if logged
        else f"only the {limit} largest segments"
    )
    left = (
        f" That leaves {plural(len(ops), 'op')} native that TensorRT accepts: {tally(op.type for op in ops)}."
    )
    return Finding(
        "engine_cap",
        "warning",
        f"The cap of {limit} engines leaves {plural(len(ops), 'op') if ops else 'segments'} native",
        f"TF-TRT converts {found}.{left if ops else ''}",
        "Raise TF_TRT_MAX_ALLOWED_ENGINES before converting; 0 lifts the cap."
        + (f" With no cap: {outcome}." if outcome else "")
        + " Each engine adds overhead, so measure the result.",
        "log" if logged else "inferred",
        snippets.environment(TF_TRT_MAX_ALLOWED_ENGINES=0),
        ops=ids(ops),
        quotes=[logged.quote] if logged else (),
        cost=context.weight_of(ops),
        change=outcome and outcome.change,
    )


def refused_for_layout(context: CheckContext) -> List[Op]:
    """Batch norms that want NCHW, in a graph in which the layout pass has changed nothing."""
    ops = [
        op
        for op in context.native_with("unsupported_use")
        if op.type.startswith("FusedBatchNorm")
        and "NCHW" in (context.reasons[op.id].converter_message or context.reasons[op.id].explanation)
    ]
    return [] if ops and any(is_from_layout_pass(op) for op in context.graph.ops.values()) else ops


def no_layout_pass(context: CheckContext) -> Optional[Finding]:
    ops = refused_for_layout(context)
    logged = [each.quote for each in context.log.rejected.values() if "data_format=NCHW" in each.message]
    if not (ops and context.run.is_converted) and not (context.run.graph is None and logged):
        return None
    outcome = context.predict(Change(assume_supported=frozenset(op.type for op in ops)))
    return Finding(
        "no_layout_pass",
        "warning",
        "Converted without a visible GPU, it seems, so batch norms stayed native",
        "This TensorFlow converts batch norms only in NCHW. Grappler's layout pass rewrites them to that, "
        "but only when it sees a GPU, and it left no trace here. "
        f"{plural(len(ops or logged), 'batch norm')} stayed in NHWC, each cutting the graph.",
        "Convert again where TensorFlow sees the GPU: check CUDA_VISIBLE_DEVICES, and `--gpus all` "
        "for Docker." + (f" That gives {outcome}." if outcome else ""),
        "log" if Sign.LAYOUT_SKIPPED in context.log.signs else "inferred",
        "import tensorflow as tf\nassert tf.test.is_gpu_available()"
        if snippets.is_tf1(context)
        else "import tensorflow as tf\nassert tf.config.experimental.list_physical_devices('GPU')",
        ops=ids(ops),
        quotes=[*context.quotes(Sign.LAYOUT_SKIPPED, Sign.NO_GPU), *logged[:1]],
        cost=max(context.weight_of(ops), 0.35),  # ahead of the fragmentation that it causes
        change=outcome and outcome.change,
    )


def control_flow(context: CheckContext) -> Optional[Finding]:
    structure = context.native_with("control_flow")
    nms = [op for op in context.native if "NonMaxSuppression" in op.type]
    if not (structure or nms) or not context.run.is_converted:
        return None
    looped = [op for op in context.native if op.id in context.flow.in_loop]
    ops = list(dict.fromkeys([*structure, *looped, *nms]))
    what = " and ".join(
        filter(None, ("loops" if looped else "branches" if structure else "", "NMS" if nms else ""))
    )
    parts = []
    if structure:
        parts.append(f"TF-TRT converts no control flow: {tally(op.type for op in structure)}.")
    if looped:
        parts.append(f"{plural(len(looped), 'native op')} run once for each iteration of a loop.")
    if nms:
        parts.append(f"Non-max suppression stays native: {tally(op.type for op in nms)}.")
    if nms:
        remedy = (
            "Convert only the network and run the post-processing apart, or use one batched NMS in place "
            "of a loop."
        )
        snippet = (
            "tf.image.combined_non_max_suppression(boxes, scores, max_output_size_per_class=100, "
            "max_total_size=100)"
        )
    elif looped:
        remedy = "Unroll a loop of fixed, short length, or replace tf.map_fn with ops on the whole batch."
        snippet = "tf.keras.layers.LSTM(units, unroll=True)  # likewise GRU and SimpleRNN"
    else:
        remedy = "Decide the branch when the model is exported, or compute both sides and pick with tf.where."
        snippet = "tf.where(condition, if_true, if_false)"
    cost = context.weight_of(ops)
    return Finding(
        "control_flow",
        "warning" if cost >= _WORTH_A_WARNING else "info",
        f"{plural(len(ops), 'op')} in {what} {'stays' if len(ops) == 1 else 'stay'} native",
        " ".join(parts),
        remedy,
        "graph",
        snippet,
        ops=ids(ops),
        quotes=context.support([*structure, *nms])[1],
        cost=cost,
    )


def blocking_ops(context: CheckContext) -> Optional[Finding]:
    """The refused op types that no other finding's remedy would move."""
    explained = set(ids(refused_for_layout(context))) | context.flow.in_loop
    refused = context.native_with("no_converter", "unsupported_dtype", "unsupported_use", "denylisted")
    ops = [op for op in refused if op.id not in explained and "NonMaxSuppression" not in op.type]
    if not context.engines or context.weight_of(ops) < _WORTH_A_WARNING:
        return None
    heaviest = max(ops, key=lambda op: context.analysis.work.flops.get(op.id, 0))
    flops = sum(context.analysis.work.flops.get(op.id, 0) for op in ops) / (context.analysis.work.total or 1)
    evidence, quotes = context.support(ops)
    types = list(dict.fromkeys(op.type for op in ops))
    gains = best_fixes(context, set(types))
    return Finding(
        "blocking_ops",
        # In a small model, one light op at the end is a large share of the ops and costs nothing.
        "warning" if flops >= _WORTH_A_WARNING or len(ops) > 2 else "info",
        f"The converter refuses {plural(len(ops), 'op')}: {listing(types)}",
        f"Neither batch mode converts {tally(op.type for op in ops)}."
        + (f" They hold {percent(flops)} of the estimated FLOPs." if flops else "")
        + f" For one: {context.reasons[heaviest.id].explanation}",
        " ".join(
            (reason_wording(context.code_of(heaviest.id), context.run).advice, *map(describe_fix, gains))
        ),
        evidence,
        ops=ids(ops),
        quotes=quotes,
        cost=context.weight_of(ops),
        change=gains[0].change if gains else None,
    )


def best_fixes(context: CheckContext, op_types: set[str]) -> List[Outcome]:
    """What supporting each of the two most costly of these op types would give."""
    return [
        context.outcome(each.change, each.engine_count, each.gained_ops)
        for each in context.blockers
        if each.op_type in op_types
        # More ops in more engines is no cure for a model that is cut into pieces.
        and (each.engine_count, -each.gained_ops) < (context.counts.engine_count, 0)
    ][:2]


def describe_fix(outcome: Outcome) -> str:
    return f"If {listing(sorted(outcome.change.assume_supported))} converted: {outcome}."
