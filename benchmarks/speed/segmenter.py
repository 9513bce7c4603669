"""How the command's CPU time grows with ten times the nodes, on graphs that are hard to segment."""

import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Iterator, List, Tuple

from tests.reasons.deep_graphs import SHAPES, serialized

_PROGRAM = str(Path(sys.executable).with_name("tftrt-board"))
_LAYERS = (3_000, 30_000)
_COMMANDS = (["report"], ["what-if", "--dynamic-shape"])
_TRIES = 3


def _cpu_seconds(arguments: List[str]) -> float:
    def once() -> float:
        before = os.times()
        subprocess.run([_PROGRAM, *arguments], stdout=subprocess.DEVNULL, check=True)
        after = os.times()
        return after.children_user + after.children_system - before.children_user - before.children_system

    return statistics.median(once() for _ in range(_TRIES))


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
            small, large = (_cpu_seconds([*command, str(path), "--json"]) for path in paths)
            yield (
                f"{' '.join(command)} on made-up {shape}: {counts[0]:,} nodes {small:.1f} CPU s; "
                f"{counts[1]:,} nodes {large:.1f} CPU s; {large / small:.1f} times as long"
            )
