"""Aligns the layers of two engines by the source ops in them."""

from __future__ import annotations

from typing import List, NamedTuple

from tftrt_board.graph.linking import linked_groups
from tftrt_board.measured.engine_layers.attach import bare_source
from tftrt_board.measured.engine_layers.described import DescribedLayer
from tftrt_board.measured.engine_layers.traits import NO_OP, REFORMAT, source_names
from tftrt_board.model.names import portable_name


class Aligned(NamedTuple):
    """The layers that do the same work in each engine. A side has several if it fused less."""

    sources: List[str]
    a: List[DescribedLayer]
    b: List[DescribedLayer]


def align_layers(a: List[DescribedLayer], b: List[DescribedLayer]) -> List[Aligned]:
    """Groups the layers that share source ops. The groups are in `a`'s order, then those only in `b`."""
    layers = [*a, *b]
    sources = [_sources(row) for row in layers]
    return [
        Aligned(
            list(dict.fromkeys(name for index in group for name in sources[index])),
            [layers[index] for index in group if index < len(a)],
            [layers[index] for index in group if index >= len(a)],
        )
        for group in linked_groups(sources)
    ]


def _sources(row: DescribedLayer) -> List[str]:
    # TF-TRT numbers its constants anew in each engine.
    names = [bare_source(name) for name in source_names(row.layer) if "_tftrt_constant_" not in name]
    if names:
        return [portable_name(name) for name in names]
    # Reformats and no-ops have no source op and vary by build, so each kind is compared as a whole.
    return [f"(all {row.kind} layers with no source op)" if row.kind in (REFORMAT, NO_OP) else row.layer.name]
