"""A run that `fix` recorded, as the report and the tab show it."""

import json
import zipfile
from dataclasses import replace
from io import BytesIO

import pytest

from tests.command import report
from tests.corpus import ROOT
from tftrt_board.catalog import load_run
from tftrt_board.model.errors import InputError
from tftrt_board.model.run import AppliedRewrite
from tftrt_board.readers.recorded import MANIFEST, read_recording
from tftrt_board.recording.writer import write_recording
from tftrt_board.views.panels.rewrites import made_by, rewrite_overlay, rewrites_view

BERT = ROOT / "demo_logs/bert"
SCORES = "bert/layer_0/attention/einsum/Einsum"


@pytest.fixture(scope="module")
def fixed():
    return load_run(BERT / "fixed")


def recorded_again(analysis, folder, **fields):
    """Made up: the same conversion, with another account from `fix`."""
    recording = replace(analysis.run.recording, fix=analysis.run.recording.fix._replace(**fields))
    write_recording(folder, recording)
    return folder


def test_each_rewrite_has_the_ops_that_it_made(fixed):
    sizes, norms = rewrites_view(fixed)["rewrites"]
    assert (sizes["rule"], sizes["ops"]) == ("known_size", [])
    assert (norms["rule"], norms["count"], len(norms["ops"])) == ("layer_normalization", 24, 24 * 14)
    assert all("_norm/FusedBatchNormV3/" in name for name in norms["ops"])
    assert made_by(fixed, norms["ops"][0]) == "fix, by the rule layer_normalization"
    colours = rewrite_overlay(fixed)["ops"]
    assert [name for name, key in colours.items() if key == "layer_normalization"] == norms["ops"]


def test_the_models_layers_keep_their_names(fixed):
    def layers(analysis):
        names = (op.name.partition("bert/")[2] for op in analysis.graph.ops.values() if not op.is_plumbing)
        return {tuple(name.split("/")[:-1][:2]) for name in names}

    assert layers(fixed) == layers(load_run(BERT / "dynamic-uncapped"))


def test_a_plain_conversion_has_no_rewrites():
    assert rewrites_view(load_run(BERT / "default")) == {"rewrites": []}


def test_a_rule_of_a_later_release_is_listed_by_its_name(fixed, tmp_path):
    later = load_run(recorded_again(fixed, tmp_path, rewrites=[AppliedRewrite("later", 2, ["gone"])]))
    assert rewrites_view(later)["rewrites"] == [{"rule": "later", "sentence": "", "count": 2, "ops": []}]


def test_only_an_overflow_inside_an_engine_is_a_finding(fixed, tmp_path):
    outside = recorded_again(fixed, tmp_path / "outside", largest_values={"token_ids": 1e9})
    assert report(outside)["findings"] == []
    inside = recorded_again(fixed, tmp_path / "inside", largest_values={SCORES: 3.4e38})
    (finding,) = report(inside)["findings"]
    assert (finding["code"], finding["severity"]) == ("fp16_overflow", "warning")
    assert finding["nodes"][0].endswith(SCORES) and "3.4e+38" in finding["message"]


@pytest.mark.parametrize(
    "entry",
    [
        [],
        {"rewrites": [], "inputs": "random"},
        {"rewrites": [{"rule": "a", "count": 1, "ops": [1]}], "inputs": "random", "largest_values": {}},
        {"rewrites": [], "inputs": "random", "largest_values": {"a": float("nan")}},
    ],
)
def test_a_damaged_account_is_named_as_such(entry):
    empty = dict.fromkeys(("converted", "original", "error", "note"))
    manifest = {**empty, "format": 1, "settings": {}, "measurements": [], "preview": False}

    def archive(**more):
        with zipfile.ZipFile(data := BytesIO(), "w") as written:
            written.writestr(MANIFEST, json.dumps({**manifest, **more}))
        return data.getvalue()

    assert read_recording(archive()).fix is None
    with pytest.raises(InputError, match="damaged"):
        read_recording(archive(fix=entry))
