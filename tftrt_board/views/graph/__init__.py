"""The graph as nested boxes: Segments and Layers are two groupings of the same ops."""
