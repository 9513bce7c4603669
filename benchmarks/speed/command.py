"""The time and the peak memory of the command, on large inputs."""

import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Iterator, NamedTuple

from benchmarks.large_profile import write_large_profile
from benchmarks.speed import inputs
from benchmarks.speed.release import RELEASE, release_python
from tests.corpus import ALL_CASES

# The process reports its own peak: after a fork, the operating system's count starts at the parent's.
_PEAK = (
    "\nprint(next(line.split()[1] for line in open('/proc/self/status') if 'VmHWM' in line), file=sys.stderr)"
)
_COMMAND = "import sys; from tftrt_board.cli.main import main; assert main(sys.argv[1:]) == 0"
_PARSE = (
    "import sys; from tensorboard.compat.proto import graph_pb2;"
    "graph_pb2.GraphDef.FromString(open(sys.argv[1], 'rb').read())"
)


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def _once(python: Any, program: str, *arguments: Any) -> Cost:
    start, call = time.perf_counter(), [python, "-I", "-c", program + _PEAK, *map(str, arguments)]
    result = subprocess.run(call, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return Cost(time.perf_counter() - start, int(result.stderr.split()[-1]) / 1000)


def _cost(program: str, *arguments: Any) -> Cost:
    return Cost(*map(statistics.median, zip(*(_once(sys.executable, program, *arguments) for _ in range(3)))))


def _beside_the_release(name: str, path: Path, work: Path) -> str:
    """The two take turns, and each counts by its best try, since other work only ever adds time."""
    pythons = sys.executable, release_python(work)
    tries = [
        [_once(python, _COMMAND, "report", path, "--json").seconds for python in pythons] for _ in range(7)
    ]
    ours, released = map(min, zip(*tries))
    return f"report on {name}: {ours:.2f} s; {RELEASE} {released:.2f} s; {ours / released - 1:+.0%}"


def measure(corpus: Path, work: Path) -> Iterator[str]:
    ssd = inputs.model_file(corpus / "tf1.15-ssd")
    one = inputs.made(work / "ssd-1.pb", lambda path: inputs.write_copies(ssd, path, 1))
    ten = inputs.ten_ssds(corpus, work)
    events = inputs.made(work / "ssd-10-events", lambda path: inputs.write_as_events(ten, path))
    for name, path in {**{case: corpus / case for case in ALL_CASES}, "SSD x 10": ten}.items():
        yield _beside_the_release(name, path, work)
    parse = _cost(_PARSE, ten)
    yield f"a plain parse of SSD x 10 ({ten.stat().st_size / 1e9:.1f} GB): {parse}"
    for name, path in (("SSD x 10", ten), ("the same in an event file", events)):
        cost = _cost(_COMMAND, "report", path, "--json")
        yield f"report on {name}: {cost}; {cost.seconds / parse.seconds:.1f} times the parse"
    for command in (["report"], ["what-if", "--minimum-segment-size", "10"], ["what-if", "--dynamic-shape"]):
        small, large = (_cost(_COMMAND, *command, path, "--json") for path in (one, ten))
        yield (
            f"{' '.join(command)}: SSD {small}; SSD x 10 {large}; {large.seconds / small.seconds:.1f} "
            "times as long"
        )
    for name in ("large.xplane.pb", "large.trace.json.gz"):
        yield (
            f"report on 100 MB, {name}: "
            f"{_cost(_COMMAND, 'report', inputs.made(work / name, write_large_profile))}"
        )
