"""What a GPU told of a run: its profile, and the layers of its built engines."""
