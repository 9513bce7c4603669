"""The TF-TRT tab, as TensorBoard sees it."""

from __future__ import annotations

import os
import re
import threading
from typing import Any, Dict, Optional, Sequence

from tensorboard.plugins import base_plugin

from tftrt_board.catalog import Catalog
from tftrt_board.model.errors import InputError, own_fault
from tftrt_board.plugin.routes import build_routes
from tftrt_board.views.panels.listing import listing_view
from tftrt_board.views.routes.api import ROUTES
from tftrt_board.views.routes.query import Query
from tftrt_board.views.routes.request import Request

_ACTIVE_WAIT = 0.12  # seconds; TensorBoard holds back its list of tabs for as long
_NAMED_PATH = re.compile(r"([^:/]+):(?!//)(.*)")


def logdir_roots(logdir: str, spec: str) -> Dict[str, str]:
    """The folders to read, by the prefix of their runs' names.

    `spec` is a list such as `a:/x,b:s3://y,/z`.
    """
    if not spec:
        return {"": os.path.expanduser(logdir)} if logdir else {}
    roots = {}
    for part in spec.split(","):
        named = None if os.path.splitdrive(part)[0] else _NAMED_PATH.fullmatch(part)
        name, path = named.groups() if named else (part.strip("/") if "," in spec else "", part)
        roots[name] = os.path.expanduser(path)
    return roots


class Plugin(base_plugin.TBPlugin):
    plugin_name = "tftrt"

    def __init__(self, catalog: Catalog, logdirs: Sequence[str]) -> None:
        self._catalog = catalog
        self._logdirs = logdirs
        threading.Thread(target=self._warm_up, name="tftrt-warm-up", daemon=True).start()

    def _is_wanted(self, timeout: Optional[float]) -> bool:
        return self._catalog.has_tftrt(timeout)

    def _warm_up(self) -> None:
        """Reads the logdir and prepares the first picture while the browser is still on its way."""
        try:
            if not self._is_wanted(None):
                return
            if (first := listing_view(self._catalog.listing(None))["first"]) is not None:
                for route in ("level", "summary"):
                    ROUTES[route](Request(self._catalog, Query({"run": first})))
        except InputError:
            pass  # the tab asks for the same, and shows the error
        except Exception as error:
            own_fault(error)

    def get_plugin_apps(self) -> Dict[str, Any]:
        return build_routes(self._catalog, self._logdirs)

    def is_active(self) -> bool:
        try:
            return self._is_wanted(_ACTIVE_WAIT)
        except Exception as error:  # an error here would break TensorBoard's list of tabs
            own_fault(error)
            return False

    def frontend_metadata(self) -> base_plugin.FrontendMetadata:
        return base_plugin.FrontendMetadata(es_module_path="/static/index.js", tab_name="TF-TRT")
