"""The short pieces of code that a finding can offer. The conversion itself is the plan's script."""

from __future__ import annotations


def environment(**variables: object) -> str:
    lines = [f"os.environ[{name!r}] = {str(value)!r}" for name, value in variables.items()]
    return "\n".join(("import os", *lines))
