"""What Graphviz makes of a DOT file."""

import json
import shutil
import subprocess

import pytest


def _texts(thing):
    return [step["text"] for step in thing.get("_ldraw_", ()) if step["op"] == "T"]


class Drawing:
    """Each of `nodes` and `clusters` is the lines of text that are drawn on it."""

    def __init__(self, dot):
        if not shutil.which("dot"):
            pytest.skip("needs Graphviz")
        done = subprocess.run(["dot", "-Tjson"], input=dot, capture_output=True, check=True)
        assert done.stderr == b""
        graph = json.loads(done.stdout)
        objects, cluster_count = graph.get("objects", []), graph["_subgraph_cnt"]
        self.caption = " ".join(_texts(graph))
        self.clusters = [_texts(each) for each in objects[:cluster_count]]
        self.cluster_sizes = [len(each["nodes"]) for each in objects[:cluster_count]]
        self.nodes = [_texts(each) for each in objects[cluster_count:]]
        self.edges = [
            (_texts(objects[e["tail"]]), _texts(objects[e["head"]])) for e in graph.get("edges", ())
        ]
