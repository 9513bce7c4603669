"""Text from a value of someone else's JSON, whatever its type."""

from typing import Any


def json_text(value: Any) -> str:
    # JSON can spell half of a surrogate pair, which no terminal or file would take.
    return "" if value is None else str(value).encode(errors="replace").decode()
