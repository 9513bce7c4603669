"""The figures of docs/reference/speed.md."""
