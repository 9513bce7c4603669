"""The picture of a run, and an engine's layers, as Graphviz DOT."""
