"""Remote logdirs, against an S3 server that the test starts on loopback, and a made-up file system."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import uuid
from importlib.util import find_spec
from types import SimpleNamespace

import pytest

from tests.command import numbers, report, run, run_apart
from tests.corpus import corpus
from tests.made_up_graphs import converted_chain
from tests.viewer import viewing
from tftrt_board import record
from tftrt_board.catalog import Catalog
from tftrt_board.plugin.provider import provided_files
from tftrt_board.readers import stores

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
        "AWS_MAX_ATTEMPTS": "1",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "BOTO_CONFIG": os.devnull,
        "NO_PROXY": "127.0.0.1",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in variables.items():
            patch.setenv(name, value)
        client = boto3.client("s3", endpoint_url=endpoint)
        client.create_bucket(Bucket="runs")
        for folder in (CASE, corpus("events/tf1-two-graphs-one-run")):
            for path in filter(os.path.isfile, folder.rglob("*")):
                client.upload_file(str(path), "runs", f"team/{folder.name}/{path.relative_to(folder)}")
        yield dict(os.environ)
    server.stop()


@pytest.fixture(params=["as installed", pytest.param("with TensorFlow", marks=pytest.mark.tensorflow)])
def s3(request, s3_environment, tmp_path, monkeypatch):
    """A client. With TensorFlow, TensorBoard's own file layer has no S3."""
    if request.param == "with TensorFlow":
        pytest.importorskip("tensorflow")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return pytest.importorskip("boto3").client("s3", endpoint_url=s3_environment["S3_ENDPOINT"])


@pytest.fixture
def folder():
    return f"s3://runs/{uuid.uuid4().hex}"


def runs_in(logdir):
    return json.loads(run("report", logdir, "--json").out)["runs"]


def made_up_graph(precision):
    """Each of the precisions gives a file of the same size."""
    graph = converted_chain(3)
    next(node for node in graph.node if node.op == "TRTEngineOp").attr["precision_mode"].s = precision
    return graph.SerializeToString()


def precisions(catalog):
    analyses = {entry.name: catalog.open(entry.name) for entry in catalog.listing().runs}
    return {name: next(iter(each.graph.engines.values())).precision for name, each in analyses.items()}


def check_that_changes_show(logdir, put, delete):
    catalog = Catalog({"": logdir})
    put("a/graph.pb", made_up_graph(b"FP16"))
    assert precisions(catalog) == {"a/graph.pb": "FP16"}
    put("b/graph.pb", made_up_graph(b"FP16"))
    put("a/graph.pb", made_up_graph(b"FP32"))
    assert precisions(catalog) == {"a/graph.pb": "FP32", "b/graph.pb": "FP16"}
    delete("a/graph.pb")
    assert precisions(catalog) == {"b/graph.pb": "FP16"}


def test_an_s3_logdir_shows_what_a_local_one_does(s3):
    result = json.loads(run("report", "s3://runs/team", "--json").out)
    events, saved = result["runs"]
    assert result["notices"] == []
    assert (events["engine_count"], events["nodes_before"]) == (50, 878)
    assert (saved["native"], saved["nodes_before"]) == (report(CASE)["native"], 33)


def test_view_shows_an_s3_logdir(s3):
    with viewing("s3://runs/team") as viewer:
        assert [entry["counts"]["engine_count"] for entry in viewer.listing()["runs"]] == [50, 0]


def test_a_command_that_records_to_s3_says_how_to_see_the_run(s3, folder):
    assert run("import", CASE / "converted", "--logdir", folder).out.endswith(f" tftrt-board view {folder}\n")


def test_a_bucket_or_one_object_can_be_the_path(s3):
    s3.create_bucket(Bucket="whole")
    s3.put_object(Bucket="whole", Key="a/", Body=b"")
    s3.put_object(Bucket="whole", Key="a/graph.pb", Body=made_up_graph(b"FP16"))
    paths = ("s3://whole", "s3://whole/a/", "s3://whole/a/graph.pb")
    assert [report(path)["name"] for path in paths] == ["a/graph.pb", "graph.pb", "graph.pb"]
    assert "No such file" in run("report", "s3://whole/b").err
    assert "files that are read" in run("export", "s3://whole", "-o", paths[2]).err
    assert [run("export", "s3://whole", "-o", "s3://whole/a.html").status for _ in range(2)] == [0, 0]


def test_changes_in_s3_show_and_cost_no_request_for_each_file(s3, folder, monkeypatch):
    def where(name):
        return {"Bucket": "runs", "Key": f"{folder.rpartition('/')[2]}/{name}"}

    check_that_changes_show(
        folder,
        lambda name, content: s3.put_object(**where(name), Body=content),
        lambda name: s3.delete_object(**where(name)),
    )
    catalog = Catalog({"": "s3://runs/team"})
    catalog.listing()
    client_class, requests = sys.modules["botocore.client"].BaseClient, []
    call = client_class._make_api_call
    monkeypatch.setattr(client_class, "_make_api_call", lambda *args: requests.append(args[1]) or call(*args))
    catalog.listing()
    assert requests == ["ListObjectsV2"] * 2


def test_import_record_and_convert_write_to_s3(s3, folder, made_up_tensorflow):
    assert run("import", CASE / "converted", "--logdir", f"{folder}/imported").status == 0
    with record(f"{folder}/recorded") as recording:
        recording.add(CASE / "converted")
    made_up_tensorflow(converted=str(CASE / "converted"))
    for _ in range(2):
        assert run("convert", CASE / "original", "--logdir", folder, "--name", "made").status == 0
    names = ("imported", "made", "made-2", "recorded")
    assert {each["name"]: numbers(each) for each in runs_in(folder)} == dict.fromkeys(
        names, numbers(report(CASE))
    )


def test_a_run_that_s3_refuses_is_kept_locally(s3, made_up_tensorflow):
    logdir = "s3://no-such-bucket/run"
    with pytest.warns(UserWarning, match="NoSuchBucket") as warned, record(logdir) as recording:
        recording.add(CASE / "converted")
    made_up_tensorflow(converted=str(CASE / "converted"))
    imported = run("import", CASE / "converted", "--logdir", logdir)
    swept = run("convert", CASE / "original", "--logdir", logdir, "--sweep", "precision_mode=FP16,FP32")
    assert (imported.status, swept.status) == (2, 2)
    kept = re.findall(r"kept in (.*?);", f"{warned[-1].message} {imported.err} {swept.err}")
    assert [numbers(report(path)) for path in kept] == [numbers(report(CASE))] * 4


def test_credentials_that_are_missing_or_wrong_are_named(s3_environment, monkeypatch):
    without = {name: value for name, value in s3_environment.items() if "ACCESS_KEY" not in name}
    result = run_apart("report", "s3://runs/team", env=without)
    assert (result.status, "Unable to locate credentials" in result.err) == (2, True)
    monkeypatch.setattr("moto.settings.INITIAL_NO_AUTH_ACTION_COUNT", 0)  # so that it checks the dummy key
    for arguments in (["s3://runs/team"], [CASE, "--log", "s3://runs/team/convert.log"]):
        result = run("report", *arguments)
        assert (result.status, "InvalidAccessKeyId" in result.err) == (2, True)


@pytest.mark.parametrize("scheme, package", [("s3", "boto3"), ("gs", "gcsfs"), ("sftp", "fsspec")])
def test_a_missing_library_is_named(monkeypatch, scheme, package):
    monkeypatch.setattr(stores, "find_spec", lambda name: None)
    result = run("report", f"{scheme}://127.0.0.1/runs")
    assert (result.status, package in result.err) == (2, True)


def test_a_local_logdir_imports_no_library_for_remote_ones():
    code = (
        "import sys; from tftrt_board.cli.main import main; main(sys.argv[1:]);"
        "sys.exit(any(name in sys.modules for name in ('boto3', 'fsspec', 'tensorflow')))"
    )
    assert subprocess.run([sys.executable, "-c", code, "report", CASE], capture_output=True).returncode == 0


@pytest.fixture
def caching(tmp_path):
    """A made-up file system that shows `tmp_path` as cached://, and keeps its listings as gcsfs does."""
    fsspec = pytest.importorskip("fsspec")
    listed = []

    class Caching(fsspec.AbstractFileSystem):
        protocol = "cached"

        def ls(self, path, detail=True, **_):
            path = self._strip_protocol(path)
            if path.endswith("private"):
                raise PermissionError(13, "Permission denied")
            if path not in self.dircache:
                listed.append(path)
                self.dircache[path] = [facts(child) for child in (tmp_path / path).iterdir()]
            return self.dircache[path]

        def _open(self, path, mode="rb", **_):
            return (tmp_path / path).open(mode)

    def facts(path):
        kind, etag = ("directory", None) if path.is_dir() else ("file", hash(path.read_bytes()))
        name = path.relative_to(tmp_path).as_posix()
        return {"name": name, "type": kind, "size": path.stat().st_size, "etag": etag}

    fsspec.register_implementation("cached", Caching, clobber=True)
    return listed


def put_file(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def test_a_cached_listing_hides_no_change(caching, tmp_path):
    runs = tmp_path / "runs"
    check_that_changes_show(
        "cached://runs",
        lambda name, content: put_file(runs / name, content),
        lambda name: shutil.rmtree((runs / name).parent),
    )


def test_a_listing_costs_a_request_a_folder(caching, tmp_path):
    for number in range(20):
        put_file(tmp_path / f"runs/a/{number}.txt", b"unrelated")
    catalog = Catalog({"": "cached://runs"})
    catalog.listing()
    caching.clear()
    catalog.listing()
    assert caching == ["", "runs", "runs/a"]


def test_a_remote_folder_that_cannot_be_listed_fails_the_gate(caching, tmp_path):
    put_file(tmp_path / "runs/graph.pb", made_up_graph(b"FP16"))
    assert run("report", "cached://runs", "--max-engines", 1).status == 0
    (tmp_path / "runs/private").mkdir()
    result = run("report", "cached://runs", "--max-engines", 1)
    assert (result.status, "Permission denied" in result.err) == (1, True)


@pytest.mark.parametrize("library", ["fsspec", pytest.param("tensorflow", marks=pytest.mark.tensorflow)])
def test_each_library_writes_and_reads_a_run(library, tmp_path, monkeypatch):
    pytest.importorskip(library)
    monkeypatch.setattr(stores, "find_spec", lambda name: name == library and find_spec(name))
    assert run("import", CASE / "converted", "--logdir", f"file://{tmp_path}/new/run").status == 0
    assert numbers(report(f"file://{tmp_path}")) == numbers(report(CASE))
    assert len(list((tmp_path / "new/run").iterdir())) == 1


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
