"""Convert the benchmark's models with the real converter. A conversion that is done already is skipped.

Usage, from the project's root: python -m benchmarks.accuracy.convert DIRECTORY PYTHON [SET ...]
PYTHON has the `converter` extra, and transformers 4.35 for the two hugging-face sets. Each conversion is
saved as DIRECTORY/SET/MODEL/SETTINGS.
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tftrt_board.advice.analysis import Analysis
from tftrt_board.catalog import load_run
from tftrt_board.model.run import Recording
from tftrt_board.model.settings import SETTINGS, Settings
from tftrt_board.recording.environment import Environment

HERE = Path(__file__).resolve().parent
TENSORFLOW = (2, 13)
USUAL = Settings(precision_mode="FP16")
BOTH_MODES = [Settings(), Settings(use_dynamic_shape=True)]

# What is changed from the usual settings in each conversion, by set of models.
CHANGES = {
    "tuning": BOTH_MODES,
    "held-out": BOTH_MODES,
    "hugging-face": BOTH_MODES,
    "hugging-face-tuning": BOTH_MODES,
    "varied": [
        *BOTH_MODES,
        *(replace(mode, minimum_segment_size=8) for mode in BOTH_MODES),
        Settings(use_dynamic_shape=True, minimum_segment_size=2, max_engines=2),
        Settings(op_denylist=("Mul", "Relu")),
    ],
}


class Job(NamedTuple):
    source: Path
    settings: Settings

    @property
    def folder(self):
        directory, set_name = self.source.parents[2], self.source.parent.name
        given = self.settings.given().items()
        label = "-".join(SETTINGS[name].values.label(value) for name, value in given)
        return directory / set_name / self.source.name / label


def saved_models(directory, python, set_name):
    sources = directory / "sources"
    subprocess.run([python, "-B", "-m", "models", sources, set_name], cwd=HERE, check=True)
    return sorted((sources / set_name).iterdir())


def convert(jobs, python):
    due = [_prepared(job) for job in jobs if not (job.folder / "converted").exists()]
    if due:
        with tempfile.TemporaryDirectory() as scratch:
            script = str(HERE / "forking_converter.py")
            finished = Environment(python).run(script, [json.dumps(due)], {"TMPDIR": scratch})
        if finished.failure:
            sys.exit(finished.log)
    failed = [job.folder for job in jobs if not (job.folder / "converted").exists()]
    if failed:
        sys.exit(f"These conversions failed; see their logs: {', '.join(map(str, failed))}")


def _prepared(job):
    job.folder.mkdir(parents=True, exist_ok=True)
    recorded = Settings.defaults_in(TENSORFLOW).overridden_by(job.settings)
    (job.folder / "settings.json").write_text(json.dumps(recorded.to_json()))
    return {
        "model": str(job.source),
        "keywords": job.settings.keywords(),
        "variables": job.settings.environment_in(TENSORFLOW),
        "preview": True,
        "calibrate": [],
        "build": [],
        "save": str(job.folder / "converted"),
        "log": str(job.folder / "convert.log"),
        "outcome": str(job.folder / "outcome.json"),
    }


def with_evidence(folder):
    """A conversion with its verbose log and its settings, as a recording has them."""
    run = load_run(folder / "converted", log=folder / "convert.log").run
    settings = Settings.from_json(json.loads((folder / "settings.json").read_text()))
    return Analysis(replace(run, recording=Recording(settings=settings)))


def model_alone(folder):
    return load_run(folder / "converted")


def main(directory, python, *set_names):
    for set_name in set_names or CHANGES:
        sources = saved_models(Path(directory).resolve(), python, set_name)
        changes = CHANGES[set_name]
        convert(
            [Job(source, USUAL.overridden_by(change)) for source in sources for change in changes], python
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
