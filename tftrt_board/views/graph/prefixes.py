"""Groups for Keras's flat names: conv3_block1_1_conv goes into conv3, and there into conv3_block1."""

from __future__ import annotations

import re
from typing import Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence, Set, Tuple

from tftrt_board.views.graph.box import Box
from tftrt_board.views.graph.order import links_among, producers_first
from tftrt_board.views.graph.sections import group
from tftrt_board.views.names import shared_start

_FEW = 16  # up to this many layers are easier to read ungrouped
_NEARLY_ALL = 0.8
# How many layers in a row may lack the prefix, as a residual's add does, and still join its group.
_MOST_UNPREFIXED = 3
_MOST_WORDS = 8

_COPY_NUMBER = re.compile(r"_\d+$")
# First words of the names that Keras makes from layer types. Several types share each, so they make no group.
_TYPE_WORD = re.compile(
    r"tf[._].*|tf|conv\dd|(?:average|batch|dense|depthwise|gaussian|global|group|layer|max|multi|random"
    r"|separable|simple|spatial|up|zero)"
)


class _Layer(NamedTuple):
    box: Box
    words: Tuple[str, ...]  # none for an op that is in no layer


def group_by_prefix(boxes: Sequence[Box], names: Mapping[Box, str], scope: str) -> Sequence[Box]:
    """One scope's boxes, grouped by the prefixes of their names where that makes them fewer.

    `names` has the last part of each layer's name.
    """
    if len(boxes) <= _FEW:
        return boxes
    layers = {box: _Layer(box, _words(names.get(box, ""))) for box in boxes}
    if not _shared_words(list(layers.values()), 0):
        return boxes
    # In this order, grouping consecutive boxes cannot make an edge run backwards.
    grouped = _grouped([layers[box] for box in producers_first(boxes, links_among(boxes))], 0, scope)
    return grouped if len(grouped) < _NEARLY_ALL * len(boxes) else boxes  # a few chance groups only confuse


def _words(name: str) -> Tuple[str, ...]:
    words: List[str] = []
    for part in name.split("_", _MOST_WORDS) if name else ():
        if part.isdecimal() and words and not words[-1][-1:].isdecimal():
            words[-1] += f"_{part}"  # block_7 is one word, and block1_2 is two
        else:
            words.append(part)
    return tuple(words)


def _shared_words(layers: Sequence[_Layer], depth: int) -> Set[str]:
    """The words at `depth` that different names share. re_lu_1 and re_lu_2 count as one name."""
    stems: Dict[str, Set[Tuple[str, ...]]] = {}
    for _, words in layers:
        if depth < len(words):
            stems.setdefault(words[depth], set()).add((*words[:-1], _COPY_NUMBER.sub("", words[-1])))
    return {
        word for word, found in stems.items() if word and len(found) > 1 and not _TYPE_WORD.fullmatch(word)
    }


def _grouped(layers: Sequence[_Layer], depth: int, scope: str) -> List[Box]:
    if len(layers) <= _FEW:
        return [layer.box for layer in layers]
    boxes: List[Box] = []
    for word, run in _runs(layers, depth):
        if word is None or len(run) == 1:
            boxes += (layer.box for layer in run)
            continue
        named = [words for _, words in run if words[depth : depth + 1] == (word,)]
        prefix = tuple(shared_start(named))
        own = [layer if layer.words[: len(prefix)] == prefix else _Layer(layer.box, ()) for layer in run]
        inside = _grouped(own, len(prefix), scope)
        if len(run) >= _NEARLY_ALL * len(layers):  # such a group would tell nothing apart
            boxes += inside
        else:
            name = "/".join(filter(None, (scope, "_".join(prefix))))
            boxes.append(group(f"prefix:{name}", "scope", inside, name))
            boxes[-1].scope = scope
    return boxes


def _runs(layers: Sequence[_Layer], depth: int) -> Iterator[Tuple[Optional[str], Sequence[_Layer]]]:
    """Consecutive layers that share their word at `depth`, with that word. The others come one by one."""
    shared = _shared_words(layers, depth)
    keys = [words[depth] if depth < len(words) and words[depth] in shared else None for _, words in layers]
    start = 0
    while start < len(layers):
        word, last = keys[start], start
        for place in range(start + 1, len(layers)) if word else ():
            if keys[place] == word:
                last = place
            elif keys[place] is not None or place - last > _MOST_UNPREFIXED:
                break
        yield word, layers[start : last + 1]
        start = last + 1
