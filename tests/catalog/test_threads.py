"""A catalog that several threads use at once."""

import threading
from concurrent.futures import ThreadPoolExecutor

from tests.corpus import converted, corpus
from tftrt_board.catalog import Catalog
from tftrt_board.catalog.contents import loaders

CLEAN = corpus("tf1.15-resnet50/trt_graph.pb").read_bytes()
SPLIT = corpus("tf1.15-resnet50-no-gpu/trt_graph.pb").read_bytes()


def test_twenty_clients_share_one_parse(monkeypatch):
    parsed, real = [], loaders.flatten
    monkeypatch.setattr(loaders, "flatten", lambda model: parsed.append(model) or real(model))
    catalog = Catalog({"": converted("tf2.13-bert")})
    with ThreadPoolExecutor(20) as pool:
        analyses = list(pool.map(catalog.open, ["."] * 20))
    assert (len(parsed), len(set(map(id, analyses)))) == (1, 1)


def test_a_run_opens_ahead_of_a_scan_that_is_stuck_without_a_write_to_the_index(tmp_path, monkeypatch):
    for name, content in (("a.pb", SPLIT), ("b.pb", CLEAN)):
        (tmp_path / name).write_bytes(content)
    is_stuck, may_go_on, real = threading.Event(), threading.Event(), loaders.load_model

    def load_model(file, companions):
        if file.name == "a.pb":
            is_stuck.set()
            may_go_on.wait()
        return real(file, companions)

    monkeypatch.setattr(loaders, "load_model", load_model)
    catalog = Catalog({"": tmp_path})
    catalog.listing(0)
    is_stuck.wait()
    try:
        assert catalog.open("b.pb").counts.engine_count == 1
        assert [run.counts for run in catalog.listing(0).runs] == [None, None]
    finally:
        may_go_on.set()
    assert [run.counts.engine_count for run in catalog.listing().runs] == [50, 1]
