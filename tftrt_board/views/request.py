"""A request's query, and the runs that it names."""

from __future__ import annotations

from werkzeug.datastructures import MultiDict

from tftrt_board.analysis.analysis import Analysis
from tftrt_board.catalog import Catalog
from tftrt_board.model.errors import InputError
from tftrt_board.views.graph.box import ROOT
from tftrt_board.views.options import read_options


class Request:
    def __init__(self, catalog: Catalog, query: MultiDict[str, str]) -> None:
        self.catalog = catalog
        self.query = query

    def __getitem__(self, key: str) -> str:
        if key not in self.query:
            raise InputError(f"This route needs the parameter {key!r}.")
        return self.query[key]

    @property
    def analysis(self) -> Analysis:
        return self.catalog.open(self["run"], read_options(self.query))

    @property
    def base(self) -> Analysis:
        """The run to compare with, as it was converted."""
        return self.catalog.open(self["base"])

    @property
    def view(self) -> str:
        return self.query.get("view", "segments")

    @property
    def boxes(self) -> list[str]:
        return self.query.getlist("box") or [ROOT]
