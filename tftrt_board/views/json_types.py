"""The type of what the routes send."""

from typing import Any, Dict

Json = Dict[str, Any]
