"""What each route answers, or why it refuses. The plugin and the static page only pass answers on."""

from __future__ import annotations

import json
from functools import partial
from http import HTTPStatus
from typing import Callable, Dict, NamedTuple, Sequence

from tftrt_board.catalog import Catalog
from tftrt_board.model.errors import InputError, own_fault
from tftrt_board.views.routes.api import ROUTES, Route, best_route, runs_route
from tftrt_board.views.routes.bundle import SCRIPTS, read_script
from tftrt_board.views.routes.export import export_requested
from tftrt_board.views.routes.query import Query
from tftrt_board.views.routes.request import Request

_JSON = "application/json"
_OUTDATED = "The run's files have changed since that revision."


class Answer(NamedTuple):
    status: int
    content_type: str
    body: str


Answerer = Callable[[Query], Answer]


def answerers(catalog: Catalog, logdirs: Sequence[str]) -> Dict[str, Answerer]:
    """The function that answers each route, by its name. docs/reference/routes.md describes them."""

    def script(name: str) -> Answerer:
        return partial(_answer, catalog, "application/javascript", lambda request: read_script(name))

    json_routes = {"runs": lambda request: runs_route(request, logdirs), "best": best_route, **ROUTES}
    return {
        **{name: json_answerer(catalog, route) for name, route in json_routes.items()},
        **{f"static/{name}": script(name) for name in SCRIPTS},
        "export": partial(_answer, catalog, "application/octet-stream", export_requested),
    }


def json_answerer(catalog: Catalog, route: Route) -> Answerer:
    return partial(_answer, catalog, _JSON, lambda request: json.dumps(route(request), separators=(",", ":")))


def _answer(catalog: Catalog, content_type: str, body: Callable[[Request], str], query: Query) -> Answer:
    try:
        request = Request(catalog, query)
        if request.is_outdated:
            return _refusal(HTTPStatus.CONFLICT, _OUTDATED)
        return Answer(HTTPStatus.OK.value, content_type, body(request))
    except InputError as error:
        return _refusal(HTTPStatus.BAD_REQUEST, str(error))
    except Exception as error:
        return _refusal(HTTPStatus.INTERNAL_SERVER_ERROR, f"This failed because of {own_fault(error)}.")


def _refusal(status: HTTPStatus, message: str) -> Answer:
    return Answer(status.value, _JSON, json.dumps({"error": message}))
