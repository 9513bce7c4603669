"""TensorBoard's entry point. An import error here would stop TensorBoard, so `load` does the importing."""

from tensorboard.plugins import base_plugin


class Loader(base_plugin.TBLoader):
    def load(self, context: base_plugin.TBContext) -> base_plugin.TBPlugin:
        from tftrt_board.catalog import Catalog
        from tftrt_board.plugin.plugin import Plugin, logdir_roots
        from tftrt_board.plugin.provider import provided_files

        roots = logdir_roots(context.logdir, getattr(context.flags, "logdir_spec", ""))
        catalog = Catalog(roots, fallback=lambda: provided_files(context.data_provider))
        return Plugin(catalog, list(roots.values()))
