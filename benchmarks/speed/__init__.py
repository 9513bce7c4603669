"""The figures of README.md, in this folder."""
