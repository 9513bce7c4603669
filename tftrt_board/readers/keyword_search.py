"""Finds the parts of a long text that lie around keywords, and can go on when the text has grown.

Keywords are compared by little more than their letters, so that neither a wrapped line nor UTF-16 hides one.
The text is searched in fixed blocks, so the result does not depend on the sizes in which it arrives.
"""

from __future__ import annotations

import codecs
import re
import string
from dataclasses import dataclass, field, replace
from typing import Any, BinaryIO, Dict, FrozenSet, Iterable, Iterator, List, Mapping, NamedTuple, Tuple

import re2

from tftrt_board.model.memo import memoized_property
from tftrt_board.readers.text import Piece, decode

CHUNK = 1 << 18
_BLOCK = 2048  # how closely a keyword is located
_OVERLAP = 256  # searched with a block, so that a keyword which starts in it is seen whole
_OPENING = 8 << 10  # is always kept
_MOST_ROUTINE = 64  # blocks in a row; each worker of a job may print its own
_IGNORED = bytes(set(range(256)) - set(f'{string.ascii_letters}":(|'.encode()))
# A line that is cut at a part's edge could pass for the rest of a wrapped one. No keyword is so near an edge.
_CUT_LINE = re.compile(r"[^\r\n\x08]{1,250}(?=[\r\n\x08])")


class Reach(NamedTuple):
    """How many bytes around a keyword are kept."""

    before: int
    after: int
    is_routine: bool = False  # training prints it at each epoch, so only the first few in a row count


class Keywords:
    def __init__(self, reaches: Mapping[str, Reach]) -> None:
        self._reaches = list(reaches.items())

    @memoized_property
    def _patterns(self) -> Any:
        patterns = re2.Set.SearchSet()
        for word, _ in self._reaches:
            patterns.Add(re.escape(word.encode().translate(None, _IGNORED)))
        patterns.Compile()
        return patterns

    def found_in(self, data: bytes) -> List[Tuple[str, Reach]]:
        matches = self._patterns.Match(data.translate(None, _IGNORED))
        return [self._reaches[index] for index in sorted(matches or ())]


class _Place(NamedTuple):
    offset: int = 0
    newlines: int = 0  # before it
    returns: int = 0  # likewise, while there is no newline

    def after(self, data: bytes, bom: bytes) -> _Place:
        text = decode(bom + data)
        newlines = self.newlines + text.count("\n")
        return _Place(self.offset + len(data), newlines, 0 if newlines else self.returns + text.count("\r"))


class _Part(NamedTuple):
    start: int
    end: int
    anchor: _Place  # within it, to number its lines by


class Excerpt(NamedTuple):
    """Where the kept parts of a text are. It stays equal while the text grows far from them."""

    parts: Tuple[_Part, ...]
    end: int  # of the text, or just past the last part
    bom: bytes
    has_newline: bool  # otherwise carriage returns end its lines

    def read(self, stream: BinaryIO) -> Iterator[Piece]:
        for start, end, anchor in self.parts:
            stream.seek(start)
            data = stream.read(min(end, self.end) - start)
            lead = _Place().after(data[: anchor.offset - start], self.bom)
            text = decode(self.bom + data if start else data)
            if start and (cut := _CUT_LINE.match(text)):
                text = text[cut.end() :]
            if end < self.end and (cut := _CUT_LINE.match(text[:-300:-1])):
                text = text[: -cut.end()]
            if self.has_newline:
                yield Piece(1 + anchor.newlines - lead.newlines, text)
            else:
                yield Piece(1 + anchor.returns - lead.returns, text.replace("\r", "\n"))


@dataclass
class Search:
    keywords: Keywords
    end: int = 0  # of what has been searched
    last_seen: Dict[str, int] = field(default_factory=dict)  # the offset of each keyword's last block
    _place: _Place = field(default_factory=_Place)  # of the first block that still lacks some of its overlap
    _rest: bytes = b""  # the text from there on, which is searched again when more comes
    _parts: List[_Part] = field(default_factory=lambda: [_Part(0, _OPENING, _Place())])
    _bom: bytes = codecs.BOM_UTF8  # put before a part, so that it is decoded as the whole text is
    _routine: FrozenSet[int] = frozenset()  # the blocks with a routine keyword since the last other one

    def copy(self) -> Search:
        return replace(self, last_seen=dict(self.last_seen), _parts=list(self._parts))

    @property
    def excerpt(self) -> Excerpt:
        has_newline = self._place.after(self._rest, self._bom).newlines > 0
        return Excerpt(tuple(self._parts), min(self.end, self._parts[-1].end + 1), self._bom, has_newline)

    def has_seen(self, words: Iterable[str]) -> bool:
        return not self.last_seen.keys().isdisjoint(words)

    def skip_to(self, offset: int) -> None:
        """The skipped lines are not counted, so the search then serves `has_seen` but not `excerpt`."""
        if offset > self.end:
            self._place, self._rest, self.end = _Place(offset), b"", offset

    def advance(self, stream: BinaryIO, end: int) -> bool:
        """Searches one more chunk, if there is one before `end`."""
        stream.seek(self.end)
        chunk = stream.read(min(CHUNK, max(0, end - self.end)))
        data, place = self._rest + chunk, self._place
        start, self.end = place.offset, self.end + len(chunk)
        if start == 0 and data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            self._bom = data[:2]
        finished = max(0, len(data) - _OVERLAP) // _BLOCK * _BLOCK
        for at in range(0, len(data), _BLOCK):
            for word, reach in self.keywords.found_in(data[at : at + _BLOCK + _OVERLAP]):
                place = place.after(data[place.offset - start : at], self._bom)
                self.last_seen[word] = place.offset
                self._keep(place, reach)
        self._place, self._rest = self._place.after(data[:finished], self._bom), data[finished:]
        return bool(chunk)

    def _keep(self, block: _Place, reach: Reach) -> None:
        if not reach.is_routine:
            self._routine = frozenset()
        elif len(self._routine) < _MOST_ROUTINE:
            self._routine |= {block.offset}
        elif block.offset not in self._routine:
            return
        part = _Part(max(0, block.offset - reach.before), block.offset + _BLOCK + reach.after, block)
        while self._parts and self._parts[-1].end >= part.start:
            last = self._parts.pop()
            part = _Part(min(last.start, part.start), max(last.end, part.end), last.anchor)
        self._parts.append(part)
