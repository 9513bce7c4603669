"""How the command's CPU time grows with ten times the nodes, on graphs that are hard to segment."""

from pathlib import Path
from typing import Iterator, Tuple

from benchmarks.speed.cpu import command_cpu_seconds
from tests.converter.deep_graphs import SHAPES, serialized

_LAYERS = (1_000, 10_000)
_COMMANDS = (["report"], ["what-if", "--dynamic-shape"])


def _write(shape: str, layers: int, work: Path) -> Tuple[Path, int]:
    """The file, and its number of nodes."""
    nodes, path = SHAPES[shape](layers), work / "deep-graphs" / f"{shape} {layers}.pb"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(serialized(nodes))
    return path, len(nodes)


def measure(corpus: Path, work: Path) -> Iterator[str]:
    for shape in SHAPES:
        paths, counts = zip(*(_write(shape, layers, work) for layers in _LAYERS))
        for command in _COMMANDS:
            small, large = (command_cpu_seconds(*command, path, "--json") for path in paths)
            yield (
                f"{' '.join(command)} on made-up {shape}: {counts[0]:,} nodes {small:.1f} CPU s; "
                f"{counts[1]:,} nodes {large:.1f} CPU s; {large / small:.1f} times as long"
            )
