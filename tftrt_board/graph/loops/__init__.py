"""A graph's loops, in both forms: frames between Enter and Exit ops, and the functions of a While."""
