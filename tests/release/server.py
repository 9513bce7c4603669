"""The plugin, loaded and asked as TensorBoard does it."""

from types import SimpleNamespace

from werkzeug.test import Client
from werkzeug.wrappers import Response

from tftrt_board.plugin.loader import Loader  # the entry point, which installations have on record


class Server:
    def __init__(self, logdir):
        context = SimpleNamespace(logdir=str(logdir), flags=SimpleNamespace(logdir_spec=""))
        self._applications = Loader().load(context).get_plugin_apps()
        while self.get("runs").json["pending"]:
            pass

    def get(self, route, **query):
        return Client(self._applications[f"/{route}"], Response).get("/", query_string=query)
