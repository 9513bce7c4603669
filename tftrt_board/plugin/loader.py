"""TensorBoard's entry point. An error on importing this file would stop TensorBoard, so the rest waits."""

from tensorboard.plugins import base_plugin


class Loader(base_plugin.TBLoader):
    def load(self, context: base_plugin.TBContext) -> base_plugin.TBPlugin:
        from tftrt_board.plugin.plugin import Plugin

        return Plugin(context)
