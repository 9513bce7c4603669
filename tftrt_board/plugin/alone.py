"""A TensorBoard whose only tab is ours.

It has none of TensorBoard's loaders. They would start a second process, hold the weights, import TensorFlow,
and refuse paths that the catalog can read.
"""

from __future__ import annotations

import argparse
import mimetypes
from types import SimpleNamespace
from typing import Any, List, Optional

from tensorboard import assets
from tensorboard.backend import application
from tensorboard.plugins import base_plugin
from tensorboard.plugins.core import core_plugin

from tftrt_board.catalog import Catalog
from tftrt_board.plugin.plugin import Plugin


class _OnlyTab(Plugin):
    def _is_wanted(self, timeout: Optional[float]) -> bool:
        return True  # the user asked for it, even if the model is not converted


class _OnlyTabLoader(base_plugin.TBLoader):
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def load(self, context: base_plugin.TBContext) -> base_plugin.TBPlugin:
        return _OnlyTab(self._catalog, [context.logdir])


class _NoSummaries:
    """An empty DataProvider. It is no subclass, since that class is slow to import in TensorBoard 2.12."""

    def list_plugins(self, *_: Any, **__: Any) -> List[str]:
        return []

    list_runs = list_plugins

    def experiment_metadata(self, *_: Any, **__: Any) -> SimpleNamespace:
        return SimpleNamespace(
            data_location="", experiment_name="", experiment_description="", creation_time=0
        )


def tensorboard_app(catalog: Catalog, path: str) -> Any:
    """The WSGI application that serves the tab. `path` is what the catalog reads."""
    mimetypes.add_type("text/javascript", ".js")  # as TensorBoard does: Windows's registry can be wrong
    core = core_plugin.CorePluginLoader()
    parser = argparse.ArgumentParser()
    core.define_flags(parser)
    flags = parser.parse_args([], argparse.Namespace(logdir=path, window_title=f"{path} · TF-TRT"))
    return application.TensorBoardWSGIApp(
        flags, [core, _OnlyTabLoader(catalog)], _NoSummaries(), assets.get_default_assets_zip_provider()
    )
