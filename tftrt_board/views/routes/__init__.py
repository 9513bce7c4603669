"""From a request to its answer, with no HTTP: for the plugin, the static page and the export."""
