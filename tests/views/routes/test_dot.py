"""The route that gives the picture as DOT."""

import pytest

from tests.corpus import ROOT
from tftrt_board.catalog import Catalog
from tftrt_board.model.errors import InputError
from tftrt_board.views.routes.api import ROUTES
from tftrt_board.views.routes.query import Query
from tftrt_board.views.routes.request import Request


@pytest.fixture(scope="module")
def dot():
    catalog = Catalog({"": ROOT / "demo_logs" / "illustration"})

    def ask(box=(), **query):
        pairs = [("run", "."), *(("box", each) for each in box), *query.items()]
        return ROUTES["dot"](Request(catalog, Query(pairs)))["dot"]

    return ask


def test_open_boxes_are_named_or_given_as_bits(dot):
    # An engine, a native block, an engine: 101 and a bit to fill the digit.
    named = dot(box=["engine:TRTEngineOp_000_001", "engine:TRTEngineOp_000_003", "gone"])
    assert named == dot(opened="a") and named.count("subgraph") == 2
    assert dot(opened="0") == dot()


def test_bits_must_be_hexadecimal(dot):
    with pytest.raises(InputError, match="hexadecimal"):
        dot(opened="xyz")
