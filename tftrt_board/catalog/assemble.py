"""Loads the parts that pairing chose, and puts them together as a `Run`."""

from __future__ import annotations

import functools
from dataclasses import replace
from typing import Any, Callable, Dict, List, Mapping, NamedTuple, Optional

from tftrt_board.analysis.engine_layers import layers_graph
from tftrt_board.analysis.version import tensorflow_version
from tftrt_board.catalog.items import ExportItem, Item, LogItem, ModelItem, ProfileItem, describe, portable
from tftrt_board.catalog.pairing import Plan, best_fits, log_fit
from tftrt_board.catalog.sources import LoadedModel
from tftrt_board.model.errors import InputError
from tftrt_board.model.graph import Dims, Graph
from tftrt_board.model.log import ConversionLog
from tftrt_board.model.run import Change, Pairing, Recording, Run
from tftrt_board.readers.converter_log import read_logs

RECORDED = "recorded with the run"


class Options(NamedTuple):
    """What a viewer may choose about a run."""

    signature: Optional[str] = None
    pairings: Mapping[str, str] = {}  # a source's name by role; "" for none
    input_shapes: Mapping[str, Dims] = {}  # by input name; "" for the only input
    change: Optional[Change] = None


def repaired(plan: Plan, chosen: Mapping[str, str], choices: Mapping[str, Mapping[str, Item]]) -> Plan:
    plan = Plan(**vars(plan))
    for role, name in chosen.items():
        if name == RECORDED:
            continue
        if role not in choices or (name and name not in choices[role]):
            raise InputError(f"there is no {role.replace('_', ' ')} named {name!r} in the logdir")
        item: Any = choices[role].get(name)
        if role == "original":
            plan.original, plan.original_profile = item, None
        elif role == "log":
            plan.logs = [item] if isinstance(item, LogItem) else []
        elif role == "profile":
            plan.profile, plan.original_profile = item if isinstance(item, ProfileItem) else None, None
        else:
            plan.exports = [item] if isinstance(item, ExportItem) else []
    return plan


def assemble(
    name: str, plan: Plan, names: Mapping[Item, str], options: Options, load: Callable[[Item], Any]
) -> Run:
    run = Run(name, pairings=[Pairing(role, names[item]) for role, item in plan.parts()])
    logs: List[ConversionLog] = [load(item) for item in plan.logs]
    if isinstance(plan.main, ModelItem):
        model: LoadedModel = load(plan.main)
        flat = model.flattened(options.signature)
        run.recording, run.model = model.recording, model.recording.converted
        if flat:
            run.graph, run.signature, run.signatures = flat.graph, flat.signature, flat.signatures
            run.is_converted = flat.is_converted or bool(model.recording.settings)
            if options.signature not in (None, *flat.signatures) and flat.signatures:
                raise InputError(
                    f"there is no signature {options.signature!r}, only {', '.join(flat.signatures)}"
                )
        if plan.original:
            _set_original(run, load(plan.original))
        elif model.recording.original and options.pairings.get("original") != "":
            _set_original(run, LoadedModel(Recording(model.recording.original)))
            run.pairings.append(Pairing("original", RECORDED))
        if model.recording.log_text and options.pairings.get("log", RECORDED) == RECORDED:
            run.pairings.append(Pairing("log", RECORDED))
            logs += _recorded_logs(model.recording.log_text, plan.main)
    elif isinstance(plan.main, ExportItem) and plan.exports:
        run.graph = layers_graph(plan.exports[0].export)
    run.log = _joined(logs, run.graph)
    run.profile = plan.profile.profile if plan.profile else None
    run.original_profile = plan.original_profile.profile if plan.original_profile else None
    run.engine_exports = [item.export for item in plan.exports]
    run.tensorflow = tensorflow_version(
        run.model or run.original_model, run.graph if run.model else None, run.log
    )
    run.input_shapes = _by_input(options.input_shapes, run.graph)
    return run


def _set_original(run: Run, original: LoadedModel) -> None:
    """At the signature with the most of the conversion's names: a logged function does not know its key."""
    keys = sorted(original.flat.signatures if original.flat else (), key=lambda key: key != run.signature)
    graphs = [flat.graph for flat in [*map(original.flattened, keys)] or [original.flat] if flat]
    if len(graphs) > 1 and run.graph:
        names = portable(run.graph.ops)
        graphs.sort(key=lambda graph: -len(names & portable(graph.ops)))
    run.original_model, run.original = original.recording.converted, next(iter(graphs), None)


def _joined(logs: List[ConversionLog], graph: Optional[Graph]) -> Optional[ConversionLog]:
    """One conversion's account, with what all the logs say of running these engines."""
    if not logs:
        return None
    conversions = sorted(
        (log for log in logs if "converter_ran" in log.signs), key=lambda log: not log.is_verbose
    )
    others = [log for log in logs if "converter_ran" not in log.signs]
    joined = functools.reduce(ConversionLog.merged, [*conversions[:1], *others])
    events = [event for log in logs for event in log.runtime]
    if graph is not None:
        engines = {engine.short_name for engine in graph.engines.values()}
        # A log that was attached by force can know the engines by other numbers.
        if not engines.isdisjoint(event.engine for event in events):
            events = [event for event in events if event.engine is None or event.engine in engines]
    return replace(joined, runtime=events if graph is None or graph.engines else [])


def _recorded_logs(text: str, model: ModelItem) -> List[ConversionLog]:
    logs = read_logs(text, "the recorded log")
    items = [
        item
        for index, log in enumerate(logs)
        if isinstance(item := describe(model.source, index, log), LogItem)
    ]
    conversions = [item for item in items if item.is_conversion]
    chosen = (best_fits(conversions, lambda item: log_fit(item, model)) or conversions)[-1:]
    others = [
        item for item in items if item not in chosen and (not item.is_conversion or log_fit(item, model))
    ]
    return [logs[item.index] for item in (*chosen, *others)]


def _by_input(shapes: Mapping[str, Dims], graph: Optional[Graph]) -> Dict[str, Dims]:
    if graph is None:
        return {}
    resolved = {}
    for name, shape in shapes.items():
        op_id = graph.inputs[0] if not name and len(graph.inputs) == 1 else name
        if op_id not in graph.inputs:
            raise InputError(
                f"the input shape must name one of this model's inputs: {', '.join(graph.inputs)}"
            )
        declared = getattr(graph.ops[op_id].attrs.get("shape"), "shape", None)
        if declared and (
            len(declared) != len(shape) or any(0 <= a != b >= 0 for a, b in zip(declared, shape))
        ):
            raise InputError(
                f"the shape {list(shape)} does not fit the input {op_id}, which is {list(declared)}"
            )
        resolved[op_id] = shape
    return resolved
