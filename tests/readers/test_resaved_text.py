"""Each text format as editors and chats save it. The log is real, and the other samples are made up."""

import gzip
import json

import pytest

from tests.readers.kept_logs import read_file, real_log

GRAPH = 'node {\n  name: "é"\n  op: "Relu"\n}\n'
META_GRAPH = f'meta_info_def {{\n  tags: "serve"\n}}\ngraph_def {{\n{GRAPH}}}\n'
TABLE = """[I] === Profile (9 iterations ) ===
[I] Layer Time (ms) Avg. Time (ms) Time %
[I] é 18 2 100
[I] Total 18 2 100
"""
TIMES = [{"count": 9}, {"name": "é", "timeMs": 18, "averageMs": 2}]
EVENTS = [
    {"name": "process_name", "ph": "M", "pid": 1, "args": {"name": "/device:CPU:0 Compute"}},
    {"name": "Relu", "ph": "X", "pid": 1, "tid": 0, "ts": 9, "dur": 2, "args": {"name": "é", "op": "Relu"}},
]
SAVED = {
    "plain": str.encode,
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank lines around": lambda text: f"\n\n{text}\n\n".encode(),
}
PASSED_ON = {
    **SAVED,
    "code fence": lambda text: f"```json\n{text}\n```\n".encode(),
    "comment": lambda text: f"// from the Jetson\n{text}".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def as_json(value):
    return json.dumps(value, indent=1, ensure_ascii=False)


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("text", [GRAPH, META_GRAPH, f"meta_graphs {{\n{META_GRAPH}}}\n"], ids=range(3))
def test_a_model(tmp_path, text, form):
    (model,) = read_file(tmp_path / "file", SAVED[form](text))
    assert [(node.name, node.op) for node in model.recording.converted.graph_def.nodes] == [("é", "Relu")]


@pytest.mark.parametrize("form", PASSED_ON)
class TestPassedOn:
    def test_a_log(self, tmp_path, form):
        (log,) = read_file(tmp_path / "file", PASSED_ON[form](real_log("tf2.13-mobilenet")))
        assert log.engine_names == {"TRTEngineOp_000_000"}

    @pytest.mark.parametrize("text", [TABLE, as_json(TIMES)], ids=["console", "JSON"])
    def test_layer_times(self, tmp_path, text, form):
        (export,) = read_file(tmp_path / "file", PASSED_ON[form](text))
        assert [(layer.name, layer.average_ms) for layer in export.layers] == [("é", 2)]

    def test_a_trace(self, tmp_path, form):
        (profile,) = read_file(tmp_path / "file", PASSED_ON[form](as_json({"traceEvents": EVENTS})))
        assert profile.cpu_us == 2
