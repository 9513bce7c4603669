"""The command's report on a log."""

from tests.command import report
from tests.corpus import corpus


def by_code(run):
    return {finding["code"]: finding for finding in run["findings"]}


def fault(name):
    return report(corpus(f"faults/{name}"))


def write_log(tmp_path, *lines):
    (tmp_path / "run.log").write_text("\n".join(lines))
    return tmp_path / "run.log"


def of_lines(tmp_path, *lines):
    return report(write_log(tmp_path, *lines))
