"""Writes the JSON Schema of what the frontend shares with Python. `run.py types` makes TypeScript of it."""

import json
from enum import Enum
from pathlib import Path
from typing import Any, Dict, TypedDict, get_type_hints

import msgspec

from tftrt_board.views.graph.hierarchy import VIEWS
from tftrt_board.views.options import CHANGE_KEYS
from tftrt_board.views.routes.api import ROUTES, best_route, runs_route

OUTPUT = Path(__file__).resolve().parent / "build" / "schema.json"

_ALL_ROUTES = {"runs": runs_route, "best": best_route, **ROUTES}
ANSWERS = {name: get_type_hints(route)["return"] for name, route in _ALL_ROUTES.items()}


Routes = TypedDict("Routes", ANSWERS)
ChangeKey = Enum("ChangeKey", {key: key for key in CHANGE_KEYS})
ViewName = Enum("ViewName", {name: name for name in VIEWS})


class Shared(TypedDict):
    routes: Routes
    change_key: ChangeKey
    view_name: ViewName


def with_draft_7_tuples(schema: Dict[str, Any]) -> Dict[str, Any]:
    """json-schema-to-typescript does not know the later keyword for a tuple's items."""
    if "prefixItems" in schema:
        schema["items"] = schema.pop("prefixItems")
    return schema


def main() -> None:
    schema = json.loads(json.dumps(msgspec.json.schema(Shared)), object_hook=with_draft_7_tuples)
    OUTPUT.parent.mkdir(exist_ok=True)
    OUTPUT.write_text(json.dumps(schema), encoding="utf-8")


if __name__ == "__main__":
    main()
