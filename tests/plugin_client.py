"""Loads the plugin as TensorBoard does, and asks its routes."""

import threading
from types import SimpleNamespace

from werkzeug.test import Client
from werkzeug.wrappers import Response

from tftrt_board.plugin.loader import Loader


def load(logdir):
    return Loader().load(SimpleNamespace(logdir=str(logdir), flags=SimpleNamespace(logdir_spec="")))


def wait_for_warm_up():
    """Loading starts a thread, which would otherwise meet what a test patches."""
    for thread in threading.enumerate():
        if thread.name == "tftrt-warm-up":
            thread.join()


def get(plugin, route, **query):
    return Client(plugin.get_plugin_apps()[f"/{route}"], Response).get("/", query_string=query)


def listing(plugin):
    while (answer := get(plugin, "runs").json)["pending"]:
        pass
    return answer
