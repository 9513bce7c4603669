"""Print how far inferred reasons and what-ifs agree with the real converter, as Markdown tables.

Usage, from the project's root: python -m benchmarks.accuracy.measure [--misses] [--zoo DIRECTORY] [SET ...]
The tests' corpus is always measured. A SET is a folder that convert.py filled.
"""

import argparse
import itertools
import json
import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.accuracy.convert import with_evidence
from tests.corpus_archive import unpacked
from tftrt_board.advice.analysis import Analysis
from tftrt_board.catalog import load_run
from tftrt_board.converter.reasons import DROPPED
from tftrt_board.model.release import parse_release
from tftrt_board.model.run import Recording, Version
from tftrt_board.model.settings import DEFAULT_CAP, DEFAULT_MINIMUM_SIZE, Change, Settings


class Varied(NamedTuple):
    dynamic: bool
    minimum: int
    cap: int
    denied: frozenset


class Sample(NamedTuple):
    model: str
    settings: Varied
    logged: Analysis
    bare: Analysis  # with the log, the settings and the original withheld


def make_sample(model, analysis, given):
    settings = Varied(
        bool(given.get("use_dynamic_shape")),
        int(given.get("minimum_segment_size", DEFAULT_MINIMUM_SIZE)),
        int(given.get("max_engines", DEFAULT_CAP)),
        frozenset(given.get("op_denylist", ())),
    )
    bare = Analysis(replace(analysis.run, log=None, original=None, recording=Recording()))
    return Sample(model, settings, analysis, bare)


def corpus_case(folder):
    given = dict(
        pair.split("=", 1) for pair in json.loads((folder / "expected.json").read_text())["settings"]
    )
    given["max_engines"] = given.get("TF_TRT_MAX_ALLOWED_ENGINES", DEFAULT_CAP)
    given["op_denylist"] = re.findall(r"\w+", given.get("TF_TRT_OP_DENYLIST", ""))
    (model,) = [path for path in (folder / "converted", folder / "trt_graph.pb") if path.exists()]
    analysis = load_run(str(model), log=str(folder / "convert.log"))
    return make_sample(re.sub(r"-(dynamic|min\d|denylist).*", "", folder.name), analysis, given)


def load_sets(directories):
    """Each set's name and cases, one set at a time."""
    yield "corpus", [corpus_case(path.parent) for path in sorted(unpacked().glob("*/expected.json"))]
    for directory in directories:
        yield directory.name, load_cases(directory)


def load_cases(directory):
    cases = []
    for folder in sorted(directory.glob("*/*/")):
        analysis = with_evidence(folder)
        cases.append(make_sample(folder.parent.name, analysis, analysis.run.recording.settings.to_json()))
    return cases


def is_verbose(case):
    return case.logged.run.log is not None and case.logged.run.log.is_verbose


def score_reasons(cases, misses):
    hits, totals = Counter(), Counter()

    def note(measure, is_right):
        hits[measure] += is_right
        totals[measure] += 1

    for case in filter(is_verbose, cases):
        for op_id, inferred in case.bare.reasons.items():
            told = case.logged.reasons[op_id].code
            note("code", inferred.code == told)
            offers_the_cap = told == "engine_cap" and "lowered engine cap" in inferred.explanation
            note("named", inferred.code == told or offers_the_cap)
            note("side", inferred.code != "unknown" and (inferred.code in DROPPED) == (told in DROPPED))
            if told in DROPPED:
                note("dropped", inferred.code in DROPPED)
            if inferred.code != told and not offers_the_cap:
                misses[f"{case.model}: {case.bare.graph.ops[op_id].type} is {told}, not {inferred.code}"] += 1
    for before, after, kind, _ in changes(cases):
        if kind == "to dynamic shapes" and is_verbose(after):
            for op_id, inferred in before.bare.reasons.items():
                if inferred.code == "needs_dynamic_shape":
                    note("dynamic", op_id not in after.logged.run.log.rejected)
    return [share(hits[key], totals[key]) for key in ("code", "named", "side", "dropped", "dynamic")]


def changes(cases):
    """Each pair of one model's runs that differ in one respect, with the what-if from one to the other."""
    for before, after in itertools.permutations(cases, 2):
        old, new = before.settings, after.settings
        if before.model != after.model or old == new:
            continue
        if old._replace(dynamic=new.dynamic) == new:
            kind = "to dynamic shapes" if new.dynamic else "to implicit batch"
            yield before, after, kind, Change(use_dynamic_shape=new.dynamic)
        elif old._replace(minimum=new.minimum, cap=new.cap) == new:
            yield before, after, "size or cap", Change(minimum_segment_size=new.minimum, max_engines=new.cap)
        elif old._replace(denied=frozenset()) == new:
            yield before, after, "op types supported", Change(assume_supported=old.denied)


def score_what_ifs(cases, misses):
    errors = defaultdict(list)
    for before, after, kind, change in changes(cases):
        real = after.logged.counts
        for log, analysis in (("verbose", before.logged), ("none", before.bare)):
            if log == "none" or is_verbose(before):
                predicted = analysis.what_if(change).counts
                engines = abs(predicted.engine_count - real.engine_count)
                points = 100 * abs(predicted.coverage - real.coverage)
                errors[kind, log].append((engines, points))
                if engines or points:
                    source = f"{before.model} at size {before.settings.minimum}"
                    misses[f"{source}, {kind}, log {log}: {engines} engines, {points:.1f} points"] += 1
    for (kind, log), found in sorted(errors.items()):
        exact = sum(error == (0, 0) for error in found)
        close = sum(engines <= 2 and points <= 5 for engines, points in found)
        worst = (
            f"{max(engines for engines, _ in found)} engines, {max(points for _, points in found):.1f} points"
        )
        yield [kind, log, len(found), exact, close, worst]


def score_zoo(folder):
    """How often the tables accept or refuse an op as this version of the converter did."""
    run = load_run(str(folder / "graph.pb"), log=str(folder / "convert.log")).run
    settings = Settings(use_dynamic_shape=folder.name.endswith("dynamic"))
    version = Version(*parse_release(folder.name), estimated=False)
    bare = replace(
        run, log=None, tensorflow=version, is_converted=True, recording=Recording(settings=settings)
    )
    reasons = Analysis(bare).reasons
    agreed = sum(
        (reason.code in DROPPED or reason.code == "unknown") != (op_id in run.log.rejected)
        for op_id, reason in reasons.items()
    )
    return [folder.name, share(agreed, len(reasons))]


def share(part, whole):
    """Rounded down, so that 100% means all."""
    return f"{1000 * part // whole / 10:g}% of {whole:,}" if whole else "-"


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path)
    parser.add_argument("--zoo", type=Path, help="a folder that operator_zoo.py filled")
    parser.add_argument("--misses", action="store_true", help="list each disagreement")
    args = parser.parse_args()
    misses, reasons, what_ifs = Counter(), [], []
    for set_name, cases in load_sets(args.sets):
        # Without a log a lowered cap looks like a raised minimum size, so those runs are counted apart.
        capped = [case for case in cases if 0 < case.settings.cap < DEFAULT_CAP]
        usual = [case for case in cases if not 0 < case.settings.cap < DEFAULT_CAP]
        for name, group in ((set_name, usual), (f"{set_name}, cap lowered", capped)):
            if group:
                reasons.append([name, sum(map(is_verbose, group)), *score_reasons(group, misses)])
        what_ifs += [[set_name, *row] for row in score_what_ifs(cases, misses)]
    columns = [
        "same code",
        "cause named",
        "refused or dropped",
        "dropped ops found",
        "helped by dynamic shapes",
    ]
    print_table(["models", "runs", *columns], reasons)
    print_table(["models", "change", "log", "pairs", "exact", "close", "largest errors"], what_ifs)
    if args.zoo:
        print_table(["TensorFlow and mode", "same verdict"], map(score_zoo, sorted(args.zoo.iterdir())))
    for miss, count in sorted(misses.items()) if args.misses else ():
        print(f"{count:5} x {miss}")


if __name__ == "__main__":
    main()
