"""A request's query, and the runs that it names."""

from __future__ import annotations

import copy
from typing import Callable, Dict, Mapping, Optional, TypeVar

from tftrt_board.advice.analysis import Analysis
from tftrt_board.catalog import Catalog, Options
from tftrt_board.model.errors import InputError
from tftrt_board.model.memo import memoized_property
from tftrt_board.views.graph.box import ROOT
from tftrt_board.views.options import read_choices, read_options
from tftrt_board.views.routes.query import Query

_T = TypeVar("_T")


class Request:
    def __init__(self, catalog: Catalog, query: Query, choices: Optional[Dict[str, Options]] = None) -> None:
        self.catalog = catalog
        self.query = query
        options = read_options(query)
        self.change = options.change
        # The signature, pairings and shapes that the viewer chose, by run.
        self._choices = _choices_in(query, options) if choices is None else choices

    def __getitem__(self, key: str) -> str:
        if key not in self.query:
            raise InputError(f"This route needs the parameter {key!r}.")
        return self.query[key]

    def about(self, query: Mapping[str, str]) -> Request:
        """Another request from the same viewer, whose choices hold in it too."""
        return Request(self.catalog, Query(query), self._choices)

    def asking(self, query: Mapping[str, str]) -> Request:
        """A copy with other parameters that shares the opened run, which an export asks about often."""
        request = copy.copy(self)
        request.query = Query(query)
        return request

    def open(self, name: str) -> Analysis:
        """The analysis of any run, with the viewer's choices but no what-if."""
        return self.catalog.open(name, self._choices.get(name))

    def remembered(self, name: str, work: Callable[[Analysis, str], _T]) -> _T:
        """The result of `work` on a run, kept until the run changes. It should be small."""
        return self.catalog.remembered(name, self._choices.get(name), work)

    @memoized_property
    def analysis(self) -> Analysis:
        """The requested run, as its what-if predicts it if there is one."""
        chosen = self._choices.get(self["run"], Options())
        return self.catalog.open(self["run"], chosen._replace(change=self.change))

    @property
    def base(self) -> Analysis:
        """The run to compare with."""
        return self.open(self["base"])

    @property
    def is_outdated(self) -> bool:
        """Whether the request names a revision of the run's files that has since been replaced."""
        return "revision" in self.query and self["revision"] != self.catalog.revision_of(self["run"])

    @property
    def view(self) -> str:
        return self.query.get("view", "segments")

    @property
    def boxes(self) -> list[str]:
        return self.query.getlist("box") or [ROOT]


def _choices_in(query: Query, own: Options) -> Dict[str, Options]:
    choices = read_choices(query.get("chosen", "{}"))
    if "run" in query:
        choices[query["run"]] = own
    return {name: options._replace(change=None) for name, options in choices.items()}
