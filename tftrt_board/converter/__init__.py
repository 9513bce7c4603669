"""What TF-TRT does with a graph: which ops it refuses and why, its segments, and what-ifs."""
