"""Run `fix` and `convert` on each model that `benchmarks.fixing.models` saved, and print a Markdown table.

Usage, from the project's root: python -m benchmarks.fixing PYTHON RESULTS MODEL...
PYTHON has the converter. RESULTS is a folder that keeps each model's figures, so that a run can be resumed.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tftrt_board.catalog import load_run
from tftrt_board.model.wording import percent
from tftrt_board.recording.unconverted import read_unconverted

COMMAND = [sys.executable, "-m", "tftrt_board.cli.main"]
BATCH, LENGTH, SIDE = 2, 32, 128  # for a model that needs a fixed size


def measured(*arguments):
    """The seconds, the peak megabytes of the largest process, and the output."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        child = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=output, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        stream = errors if status else output
        stream.seek(0)
        if status:
            raise RuntimeError(stream.read().decode())
        return seconds, usage.ru_maxrss / 1024, stream.read()


def fixed(model, folder, flags):
    seconds, megabytes, output = measured(
        "fix", model, "-o", folder / "out", "--logdir", folder / "runs", "--json", *flags
    )
    work = load_run(next(folder.glob("runs/*/fix/[au]*"))).work
    flops = work.in_engines / work.total if work.total and not work.unknown else None
    return {**json.loads(output), "seconds": seconds, "megabytes": megabytes, "flops": flops}


def shape_flags(model):
    for key, spec in read_unconverted(str(model), None).inputs.items():
        size = SIDE if len(spec.shape) == 4 else LENGTH
        dims = [dim if dim > 0 else size if axis else BATCH for axis, dim in enumerate(spec.shape)]
        yield f"--input-shape={key}={','.join(map(str, dims))}"


def is_whole(result):
    return result["after"]["engine_count"] == 1 and result["after"]["coverage"] >= 0.99


def figures(model, python):
    flags = ["--python", python, "--precision-mode", "FP16"]
    with tempfile.TemporaryDirectory() as scratch:
        settings = ["--dynamic-shape", "--max-engines", "0"]
        seconds, megabytes, _ = measured("convert", model, "--logdir", f"{scratch}/plain", *flags, *settings)
        found = {"convert": {"seconds": seconds, "megabytes": megabytes}}
        found["open"] = fixed(model, Path(scratch, "open"), flags)
        if not is_whole(found["open"]):
            found["shaped"] = fixed(model, Path(scratch, "shaped"), [*flags, *shape_flags(model)])
    return found


def placement(figures):
    return f"{figures['engine_count']}, {percent(figures['coverage'])}"


def row(name, found):
    results = [found[kind] for kind in ("open", "shaped") if kind in found]
    shaped = placement(found["shaped"]["after"]) if "shaped" in found else ""
    if not is_whole(results[-1]) and results[-1]["flops"] is not None:
        shaped += f" ({percent(results[-1]['flops'])} of FLOPs)"
    error = max(each["check"]["largest_error"] for each in results)
    costs = [
        max(each[cost] for each in results) / found["convert"][cost] for cost in ("seconds", "megabytes")
    ]
    cells = [name, *(placement(found["open"][side]) for side in ("before", "after")), shaped, f"{error:.0e}"]
    return f"| {' | '.join(cells)} | {costs[0]:.1f} × | {costs[1]:.1f} × |"


def main(python, results, *models):
    print("| Model | Settings alone | Fixed | With a fixed shape | Largest error | Time | Memory |")
    print("|---|---|---|---|---|---|---|")
    Path(results).mkdir(exist_ok=True)
    for model in map(Path, models):
        kept = Path(results, f"{model.name}.json")
        try:
            if not kept.exists():
                kept.write_text(json.dumps(figures(model, python)))
            print(row(model.name, json.loads(kept.read_text())), flush=True)
        except RuntimeError as error:
            print(f"| {model.name} | failed: {' '.join(str(error).splitlines()[-3:])} |", flush=True)


main(*sys.argv[1:])
