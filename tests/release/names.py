"""The codes of findings, and the names of `fix`'s rules. Reason codes are among the JSON's values."""

import re
from pathlib import Path

import tftrt_board
from tests.command import run
from tests.corpus import corpus
from tests.release.recorded import copy_with_manifest
from tests.release.server import Server


def finding_codes():
    return sorted(run("report", ".", "--fail-on", "?").err.partition("codes are ")[2].strip().split(", "))


def rule_names(scratch):
    """Nothing public lists the rules, but a route has a sentence for each one that it knows.

    So a made-up run claims every word of the package's source as a rule.
    """
    sources = (path.read_text(encoding="utf-8") for path in Path(tftrt_board.__file__).parent.rglob("*.py"))
    words = sorted({word for source in sources for word in re.findall(r"[a-z]\w+", source)})
    claimed = [{"rule": word, "count": 1, "ops": []} for word in words]
    fix = {"rewrites": claimed, "inputs": "random", "largest_values": {}}
    copy_with_manifest(corpus("format-1"), scratch / "rules", fix=fix)
    rewrites = Server(scratch / "rules").get("rewrites", run=".").json["rewrites"]
    return [each["rule"] for each in rewrites if each["sentence"]]
