import re

import pytest

from tests import edits
from tests.corpus import ROOT
from tftrt_board.catalog import load_run

DEMO_LOGS = ROOT / "demo_logs"
CONVERTED = ["resnet50", "style-transfer", "detector", "float64-regressor"]
BERTS = ["bert/default", "bert/dynamic", "bert/dynamic-uncapped", "bert/fixed"]


def test_the_demo_is_small():
    assert sum(path.stat().st_size for path in DEMO_LOGS.rglob("*") if path.is_file()) < 3_000_000


@pytest.mark.parametrize("name", CONVERTED + BERTS)
def test_each_run_is_whole_and_names_no_local_path(name):
    run = load_run(DEMO_LOGS / name).run
    assert run.original is not None and run.log.is_verbose and run.recording.preview
    stored = [run.recording.log_text, str(edits.editable(run.model)), str(edits.editable(run.original_model))]
    assert re.findall(r"site-packages|\.py\b|/(?:tmp|home|root|Users)/", "".join(stored)) == []


def test_the_runs_show_what_the_docs_say():
    counts = {name: load_run(DEMO_LOGS / name).counts for name in CONVERTED + BERTS}
    assert counts["resnet50"].engine_count == 1 and counts["resnet50"].coverage > 0.99
    assert counts["style-transfer"].engine_count > 10
    assert counts["float64-regressor"].engine_count == 0
    default, dynamic, uncapped, fixed = (counts[name].coverage for name in BERTS)
    assert default < 0.2 < dynamic < uncapped < fixed == 1
    assert counts["bert/fixed"].engine_count == 1
    detector = load_run(DEMO_LOGS / "detector").run.graph
    assert {"NextIteration", "NonMaxSuppressionV3"} <= {
        op.type for op in detector.ops.values() if not op.engine
    }
