"""What has been found out about one file."""

from __future__ import annotations

from typing import List, Mapping, NamedTuple, Optional

from tftrt_board.catalog.contents.examine import Examined
from tftrt_board.catalog.contents.file_kinds import Found, Visit
from tftrt_board.catalog.contents.presence import Glance, shows_tftrt
from tftrt_board.catalog.contents.sources import Source


class KnownFile(NamedTuple):
    visit: Visit
    found: Found
    examined: Mapping[Source, Examined] = {}
    glance: Optional[Glance] = None

    @property
    def unread(self) -> List[Source]:
        return [source for source in self.found.sources if source not in self.examined]

    @property
    def has_problem(self) -> bool:
        of_sources = (notice for each in self.examined.values() for notice in each.notices)
        return any(notice.is_problem for notice in (*self.found.notices, *of_sources))

    @property
    def contribution(self) -> List[object]:
        """The notices, evidence and unread models that the file adds to a listing, if any."""
        read = [each for each in self.examined.values() if each.items or each.notices]
        return [*self.found.notices, *read, *(source for source in self.unread if source.is_model)]

    @property
    def shows_tftrt(self) -> bool:
        is_engine = any(notice.is_of_serialized_engine for notice in self.found.notices)
        if self.glance is Glance.TFTRT or is_engine:
            return True
        return any(shows_tftrt(item) for each in self.examined.values() for item in each.items)

    def updated(self, visit: Visit, found: Found) -> KnownFile:
        """A file that grows keeps the sources that it had, and what was made of them."""
        known = {source.key: source for source in self.found.sources}
        sources = [known.get(source.key, source) for source in found.sources]
        examined = {source: self.examined[source] for source in sources if source in self.examined}
        glance = self.glance if sources == list(self.found.sources) else None
        return KnownFile(visit, found._replace(sources=sources), examined, glance)
