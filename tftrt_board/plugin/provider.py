"""Graphs from TensorBoard's data provider, for a remote logdir that only its own loader can read."""

from __future__ import annotations

import functools
from typing import Any, Iterator

from tensorboard.context import RequestContext
from tensorboard.data.provider import RunTagFilter

from tftrt_board.readers.events import PLUGIN_NAME
from tftrt_board.readers.files import File, join

_PLUGINS_WITH_GRAPHS = ("graphs", PLUGIN_NAME)
_MOST_STEPS = 10  # all that TensorBoard keeps


def provided_files(provider: Any) -> Iterator[File]:
    """Each blob as a file in its run's folder. A GraphDef and a recorded run are known by their content."""
    context = RequestContext()
    for plugin in _PLUGINS_WITH_GRAPHS:
        runs = provider.read_blob_sequences(
            context,
            experiment_id="",
            plugin_name=plugin,
            downsample=_MOST_STEPS,
            run_tag_filter=RunTagFilter(),
        )
        for run, tags in runs.items():
            for tag, series in tags.items():
                for datum in (datum for datum in series if datum.values):
                    key = datum.values[0].blob_key
                    name = join("" if run == "." else run, f"{tag}.{datum.step}")
                    fetch = functools.partial(provider.read_blob, context, blob_key=key)
                    # A blob keeps its key when its content changes, so only the time shows a change.
                    yield File(key, name, 0, datum.wall_time, fetch)
