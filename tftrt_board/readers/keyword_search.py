"""Finds the passages of a long text that lie around certain words, and can go on when the text has grown.

Words are compared by little more than their letters, so that neither a wrapped line nor UTF-16 hides one.
What is found does not depend on where one search ended and the next began.
"""

from __future__ import annotations

import bisect
import codecs
import itertools
import re
import string
from dataclasses import dataclass, field, replace
from typing import BinaryIO, Dict, FrozenSet, Iterable, Iterator, List, Mapping, NamedTuple, Tuple

from tftrt_board.readers.text import Piece, decode, with_newlines

CHUNK = 1 << 18
_BLOCK = 512  # how closely a word is located
_OPENING = 8 << 10  # is always a passage
_LONGEST_WORD = 64
_MOST_ROUTINE = 64  # passages in a row; each worker of a job may print its own
_IGNORED = bytes(set(range(256)) - set(f'{string.ascii_letters}":(|'.encode()))
# The stub of a line at a passage's edge could pass for the rest of a wrapped one. No cue is so near.
_STUB = re.compile(r"[^\r\n\x08]{1,250}(?=[\r\n\x08])")


class Reach(NamedTuple):
    """How many bytes around a word belong to its passage."""

    before: int
    after: int
    is_routine: bool = False  # it tells something only soon after another word


Cues = Mapping[bytes, Reach]


def cues(words: Iterable[str], reach: Reach) -> Dict[bytes, Reach]:
    return {word.encode().translate(None, _IGNORED)[:_LONGEST_WORD]: reach for word in words}


class _Place(NamedTuple):
    offset: int = 0
    newlines: int = 0  # before it
    returns: int = 0

    def after(self, data: bytes, bom: bytes) -> _Place:
        text = decode(bom + data)
        return _Place(
            self.offset + len(data), self.newlines + text.count("\n"), self.returns + text.count("\r")
        )


class _Passage(NamedTuple):
    start: int
    end: int
    anchor: _Place  # within it


class Excerpt(NamedTuple):
    """Where a text's passages are. It stays equal while the text grows far from them."""

    passages: Tuple[_Passage, ...]
    end: int  # of the text, or just past the last passage
    bom: bytes
    has_newline: bool

    def read(self, stream: BinaryIO) -> Iterator[Piece]:
        for start, end, anchor in self.passages:
            stream.seek(start)
            data = stream.read(min(end, self.end) - start)
            lead = _Place().after(data[: anchor.offset - start], self.bom)
            text = decode(self.bom + data if start else data)
            if start and (stub := _STUB.match(text)):
                text = text[stub.end() :]
            if end < self.end and (stub := _STUB.match(text[:-300:-1])):
                text = text[: -stub.end()]
            if self.has_newline:
                yield Piece(1 + anchor.newlines - lead.newlines, text)
            else:
                yield Piece(1 + anchor.returns - lead.returns, with_newlines(text))


@dataclass
class Search:
    end: int = 0  # of what has been searched
    last_seen: Dict[bytes, int] = field(default_factory=dict)  # each cue's block, by its offset
    _place: _Place = field(default_factory=_Place)  # the start of the first block that was not whole
    _letters: bytes = b""  # the last ones before that
    _passages: List[_Passage] = field(default_factory=lambda: [_Passage(0, _OPENING, _Place())])
    _bom: bytes = codecs.BOM_UTF8  # put before a part of the text, it has that decoded as the whole is
    _has_newline: bool = False
    _routine: FrozenSet[int] = frozenset()  # the blocks with a routine cue since the last other one

    def copy(self) -> Search:
        return replace(self, last_seen=dict(self.last_seen), _passages=list(self._passages))

    @property
    def excerpt(self) -> Excerpt:
        end = min(self.end, self._passages[-1].end + 1)
        return Excerpt(tuple(self._passages), end, self._bom, self._has_newline)

    def has_seen(self, wanted: Cues) -> bool:
        return not self.last_seen.keys().isdisjoint(wanted)

    def skip_to(self, offset: int) -> None:
        """After this, only what has been seen is right, and the excerpt is not."""
        if offset > self.end:
            self._place, self.end = _Place(offset), offset

    def advance(self, stream: BinaryIO, end: int, wanted: Cues) -> bool:
        """Searches one more chunk, if there is one before `end`."""
        start = self._place.offset
        if self.end >= end:
            return False
        stream.seek(start)
        chunk = stream.read(min(CHUNK, end - start))
        if start + len(chunk) <= self.end:  # the file has been cut meanwhile
            return False
        if start == 0 and chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            self._bom = chunk[:2]
        blocks = [chunk[at : at + _BLOCK].translate(None, _IGNORED) for at in range(0, len(chunk), _BLOCK)]
        place = self._place
        for block, reach in sorted(self._hits(blocks, wanted)):
            if not self._admits(start + block * _BLOCK, reach):
                continue
            place = place.after(chunk[place.offset - start : block * _BLOCK], self._bom)
            self._add(
                _Passage(max(0, place.offset - reach.before), place.offset + _BLOCK + reach.after, place)
            )
        whole = len(chunk) // _BLOCK
        self._place = place.after(chunk[place.offset - start : whole * _BLOCK], self._bom)
        self._letters = b"".join([self._letters, *blocks[:whole]])[-_LONGEST_WORD:]
        self._has_newline = bool(self._place.after(chunk[whole * _BLOCK :], self._bom).newlines)
        self.end = start + len(chunk)
        return True

    def _hits(self, blocks: List[bytes], wanted: Cues) -> Iterator[Tuple[int, Reach]]:
        """The blocks in which a cue ends."""
        letters = b"".join([self._letters, *blocks])
        starts = list(itertools.accumulate(map(len, blocks), initial=len(self._letters)))
        for cue, reach in wanted.items():
            block = -1
            while (found := letters.find(cue, max(0, starts[block + 1] - len(cue) + 1))) >= 0:
                block = bisect.bisect_left(starts, found + len(cue)) - 1
                self.last_seen[cue] = self._place.offset + block * _BLOCK
                yield block, reach

    def _admits(self, offset: int, reach: Reach) -> bool:
        """A line that training prints at each epoch must not make the excerpt grow for ever."""
        if not reach.is_routine:
            self._routine = frozenset()
        elif len(self._routine) < _MOST_ROUTINE:
            self._routine |= {offset}
        return not reach.is_routine or offset in self._routine

    def _add(self, passage: _Passage) -> None:
        while self._passages and self._passages[-1].end >= passage.start:
            last = self._passages.pop()
            passage = _Passage(min(last.start, passage.start), max(last.end, passage.end), last.anchor)
        self._passages.append(passage)
