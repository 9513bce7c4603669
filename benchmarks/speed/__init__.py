"""The figures of docs/speed.md."""
