"""DOT's syntax, as far as both Graphviz and Netron read it.

Netron passes over all that is inside a subgraph, so nodes and edges stand at the top level, and a cluster
only lists its members. It shows a node's id and not its label, so ids are made of the labels. It also ends
a string at any quote, so quotes are written as entities, which Graphviz decodes.
"""

from __future__ import annotations

import html
from collections import Counter
from typing import Dict, List, Mapping, NamedTuple, Sequence

from tftrt_board.model.wording import numbered, shortened

_FONT = "Helvetica"
_LONGEST_TEXT = 2000  # older Graphviz refuses a string of 16 KB
# Netron shows only what follows an id's last dot, so a character that looks like one stands in.
_IN_IDS = str.maketrans({'"': "'", "\\": "/", ".": "\N{ONE DOT LEADER}"})
# Netron takes these for keywords even in quotes.
_KEYWORDS = ("graph", "subgraph", "node", "edge")


class Cluster(NamedTuple):
    lines: Sequence[str]
    color: str
    nodes: List[str]
    clusters: List[Cluster]


class Dot:
    def __init__(self, caption: Sequence[str], legend: Mapping[str, str], notes: Sequence[str]) -> None:
        """`legend` has a meaning for each colour. `notes` follow it."""
        self._head = [
            f"digraph {_quoted(' · '.join(caption))} {{",
            f"graph [label={_caption(caption, legend, notes)}, labelloc=t, fontname={_FONT}];",
            f'node [shape=box, style="filled,rounded", fontname={_FONT}, fontsize=11];',
            f'edge [color="#9aa0a6", fontname={_FONT}, fontsize=9];',
        ]
        self._statements: List[str] = []
        self._taken = Counter(_KEYWORDS)
        self._cluster_count = 0

    def node(self, lines: Sequence[str], **attributes: str) -> str:
        """Adds a node, and returns its id."""
        name = " · ".join(map(shortened, filter(None, lines))).translate(_IN_IDS)
        node_id = numbered(name or "(no name)", self._taken)
        self._statements.append(f'"{node_id}" [label={_label(lines)}{_attribute_list(attributes)}];')
        return node_id

    def edge(self, source: str, target: str, label: str = "", **attributes: str) -> None:
        self._statements.append(
            f'"{source}" -> "{target}" [label={_label([label])}{_attribute_list(attributes)}];'
        )

    def cluster(self, cluster: Cluster) -> None:
        self._cluster_count += 1
        self._statements += [
            f"subgraph cluster_{self._cluster_count} {{",
            f"graph [label={_label(cluster.lines)}, color={_quoted(cluster.color)}, "
            "style=rounded, penwidth=2, labeljust=l, fontsize=11];",
            *(f'"{node_id}";' for node_id in cluster.nodes),
        ]
        for inner in cluster.clusters:
            self.cluster(inner)
        self._statements.append("}")

    def text(self) -> str:
        return "\n".join([*self._head, *self._statements, "}", ""])


def _escaped(text: str) -> str:
    """Graphviz expands both entities and backslashes, in plain labels and in HTML ones."""
    visible = "".join(character if character.isprintable() else " " for character in text[:_LONGEST_TEXT])
    return html.escape(visible).replace("&#x27;", "'").replace("\\", "\\\\")


def _quoted(text: str) -> str:
    return f'"{_escaped(text)}"'


def _label(lines: Sequence[str]) -> str:
    return '"' + "\\n".join(_escaped(shortened(line)) for line in lines if line) + '"'


def _attribute_list(attributes: Dict[str, str]) -> str:
    return "".join(f", {key}={_quoted(value)}" for key, value in attributes.items())


def _caption(caption: Sequence[str], legend: Mapping[str, str], notes: Sequence[str]) -> str:
    """The legend is part of the graph's label, so that no tool takes it for nodes."""
    title, *lines = map(_escaped, caption)
    keys = "".join(f'<td bgcolor="{color}">{_escaped(meaning)}</td>' for color, meaning in legend.items())
    rows = [
        f"<b>{title}</b>",
        *lines,
        f'<table border="0" cellspacing="4" cellpadding="3"><tr>{keys}</tr></table>',
        *(f'<font point-size="10">{_escaped(note)}</font>' for note in notes),
    ]
    return f'<<table border="0">{"".join(f"<tr><td>{row}</td></tr>" for row in rows)}</table>>'
