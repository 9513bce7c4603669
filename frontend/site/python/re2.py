"""Stands in for google-re2, which has no build for Pyodide. RE2's port to JavaScript is linear too."""

from __future__ import annotations

from typing import Any, Iterable, List, Optional, cast

import javascript
from pyodide.ffi import JsException

error = JsException


class Options:
    case_sensitive = log_errors = True
    never_capture = False
    max_mem = 0


class Pattern:
    def __init__(self, matches: Any) -> None:
        self._matches = matches

    def search(self, text: bytes) -> Optional[bool]:
        return self._matches(text.decode()) or None


def compile(pattern: bytes, options: Options) -> Pattern:
    return Pattern(javascript.compile_pattern(pattern.decode(), options.case_sensitive))


class Set:
    """For literal ASCII patterns only, on which JavaScript's own, faster engine cannot backtrack far."""

    def __init__(self) -> None:
        self._patterns: List[str] = []

    @classmethod
    def SearchSet(cls) -> Set:
        return cls()

    def Add(self, pattern: bytes) -> None:
        self._patterns.append(pattern.decode())

    def Compile(self) -> None:
        self._matches = javascript.compile_set(*self._patterns)

    def Match(self, text: bytes) -> Optional[Iterable[int]]:
        return cast("Optional[Iterable[int]]", self._matches(text.decode()))
