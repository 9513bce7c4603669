"""Loads the plugin as TensorBoard does, and asks its routes."""

from types import SimpleNamespace

from werkzeug.test import Client
from werkzeug.wrappers import Response

from tftrt_board.plugin.loader import Loader


def load(logdir):
    return Loader().load(SimpleNamespace(logdir=str(logdir), flags=SimpleNamespace(logdir_spec="")))


def get(plugin, route, **query):
    return Client(plugin.get_plugin_apps()[f"/{route}"], Response).get("/", query_string=query)


def listing(plugin):
    while (answer := get(plugin, "runs").json)["pending"]:
        pass
    return answer
