"""Remote logdirs, against an S3 server that the test starts on loopback."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.command import numbers, report
from tests.corpus import corpus
from tftrt_board.catalog import Catalog
from tftrt_board.plugin.provider import provided_files

CASE = corpus("tf2.13-float64-no-engines")


@pytest.fixture(scope="module")
def s3_environment():
    boto3, moto = pytest.importorskip("boto3"), pytest.importorskip("moto.server")
    server = moto.ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    variables = {
        "S3_ENDPOINT": endpoint,
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_PROXY": "127.0.0.1",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        client = boto3.client("s3", endpoint_url=endpoint)
        client.create_bucket(Bucket="runs")
        for folder in (CASE, corpus("events/tf1-two-graphs-one-run")):
            for path in filter(os.path.isfile, folder.rglob("*")):
                client.upload_file(str(path), "runs", f"team/{folder.name}/{path.relative_to(folder)}")
        yield dict(os.environ)
    server.stop()


def command(environment, *arguments):
    """In a process of its own, since TensorBoard's file layer reads the endpoint once."""
    call = [sys.executable, "-m", "tftrt_board.cli.main", *map(str, arguments)]
    return subprocess.run(call, env=environment, capture_output=True, text=True, check=True).stdout


def test_an_s3_logdir_shows_what_a_local_one_does(s3_environment):
    result = json.loads(command(s3_environment, "report", "s3://runs/team", "--json"))
    events, saved = result["runs"]
    assert result["notices"] == []
    assert (events["engine_count"], events["nodes_before"]) == (50, 878)
    assert (saved["native"], saved["nodes_before"]) == (report(CASE)["native"], 33)


def test_a_run_can_be_imported_to_s3(s3_environment):
    command(s3_environment, "import", CASE / "converted", "--logdir", "s3://runs/imported/mlp")
    (run,) = json.loads(command(s3_environment, "report", "s3://runs/imported", "--json"))["runs"]
    assert (run["name"], numbers(run)) == ("mlp", numbers(report(CASE)))


def test_a_logdir_that_cannot_be_listed_falls_back_on_the_data_provider():
    """The provider is a mock, and the scheme one that no file system has."""
    datum = SimpleNamespace(step=0, wall_time=1.0, values=[SimpleNamespace(blob_key="key")])
    provider = SimpleNamespace(
        read_blob_sequences=lambda _, plugin_name, **__: (
            {"fp16": {"graph": [datum]}} if plugin_name == "graphs" else {}
        ),
        read_blob=lambda _, blob_key: corpus("tf1.15-resnet50/trt_graph.pb").read_bytes(),
    )
    listing = Catalog({"": "unknown://bucket"}, fallback=lambda: provided_files(provider)).listing()
    assert [(run.name, run.counts.engine_count) for run in listing.runs] == [("fp16/graph.0", 1)]
    assert "cannot be listed" in listing.notices[0].message
