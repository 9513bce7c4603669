"""How the time of an export grows with the boxes of one level, on made-up graphs."""

from pathlib import Path
from typing import Any, Callable, Dict, Iterator, List, Tuple

from benchmarks.speed.cpu import command_cpu_seconds
from tests import made_up_graphs as made_up

_SMALL, _LARGE = 1000, 10_000


def _side_by_side(count: int) -> Any:
    branches = [(f"branch_{number}/Relu", "Relu", ["x"]) for number in range(count)]
    total = ("total", "AddN", [name for name, _, _ in branches])
    return made_up.graph_def([("x", "Placeholder", []), *branches, total])


def _scopes(count: int) -> Any:
    nodes: List[Tuple[str, str, List[str]]] = [("x", "Placeholder", [])]
    for number in range(count // 2):
        nodes.append((f"layer{number}/Relu", "Relu", [nodes[-1][0]]))
        nodes.append((f"layer{number}/Erf", "Erf", [nodes[-1][0]]))
    return made_up.graph_def(nodes)


def _engines(count: int) -> Any:
    graph, last = made_up.graph_def([("x", "Placeholder", [])]), "x"
    for number in range(count // 2):
        engine = f"TRTEngineOp_{number}"
        made_up.add_engine(graph, engine, last, [(f"layer{number}/Relu", "Relu", ["input"])])
        last = f"layer{number}/Erf"
        graph.node.extend(made_up.graph_def([(last, "Erf", [engine])]).node)
    return graph


_SHAPES: Dict[str, Callable[[int], Any]] = {
    "a chain of ops": made_up.chain,
    "ops side by side": _side_by_side,
    "a chain of scopes": _scopes,
    "a chain of engines": _engines,
}


def measure(corpus: Path, work: Path) -> Iterator[str]:
    for shape, build in _SHAPES.items():
        paths = [made_up.write(work / "export" / f"{count}.pb", build(count)) for count in (_SMALL, _LARGE)]
        small, large = (command_cpu_seconds("export", path, "-o", work / "export.html") for path in paths)
        yield f"export of {shape}: {small:.2f} and {large:.2f} CPU seconds; {large / small:.1f} times"
