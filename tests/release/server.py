"""The plugin, once it has listed its logdir."""

from tests import plugin_client


class Server:
    def __init__(self, logdir):
        self._plugin = plugin_client.load(logdir)
        plugin_client.listing(self._plugin)

    def get(self, route, **query):
        return plugin_client.get(self._plugin, route, **query)
