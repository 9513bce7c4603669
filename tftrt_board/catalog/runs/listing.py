"""What the catalog tells of a logdir."""

from __future__ import annotations

from typing import Dict, List, NamedTuple, Optional, Sequence

from tftrt_board.graph.counts import Counts
from tftrt_board.model.errors import Notice
from tftrt_board.model.lines import MultilineError
from tftrt_board.model.run import Role, RunKind


class RunEntry(NamedTuple):
    name: str
    title: str  # what is shown for the name
    kind: RunKind  # a recorded conversion that failed is listed as a model
    counts: Optional[Counts]  # None without a graph, and until the graph has been read
    revision: str  # changes when any of the run's files does; empty until the graph has been read
    has_result: bool = False  # a script's, in a file
    paired: Sequence[str] = ()  # the names that its other files would have as runs of their own


class Listing(NamedTuple):
    runs: List[RunEntry]
    notices: List[Notice]
    pending: bool  # files are still being read, so ask again
    sources: Dict[Role, List[str]]  # what a run can be paired with

    def required_runs(self) -> List[RunEntry]:
        if not self.runs:
            raise MultilineError(notice.line for notice in self.notices)
        return self.runs
