"""HTTP around the views. docs/reference/routes.md describes each route."""

from __future__ import annotations

import json
from typing import Any, Callable, Dict, Sequence

from tensorboard.backend import http_util
from werkzeug import wrappers

from tftrt_board.catalog import Catalog
from tftrt_board.model.errors import InputError, own_fault
from tftrt_board.views.api import ROUTES, Route, best_route, runs_route
from tftrt_board.views.bundle import SCRIPTS, read_script
from tftrt_board.views.export import export_requested
from tftrt_board.views.request import Request

_JSON = "application/json"
_OUTDATED = "The run's files have changed since that revision."


def build_routes(catalog: Catalog, logdirs: Sequence[str]) -> Dict[str, Any]:
    def json_route(answer: Route) -> Any:
        return _route(catalog, _JSON, lambda request: json.dumps(answer(request), separators=(",", ":")))

    def script_route(name: str) -> Any:
        return _route(catalog, "application/javascript", lambda request: read_script(name))

    return {
        "/runs": json_route(lambda request: runs_route(request, logdirs)),
        "/best": json_route(best_route),
        **{f"/{route}": json_route(answer) for route, answer in ROUTES.items()},
        **{f"/static/{name}": script_route(name) for name in SCRIPTS},
        "/export": _route(catalog, "application/octet-stream", export_requested),
    }


def _route(catalog: Catalog, content_type: str, body: Callable[[Request], str]) -> Any:
    @wrappers.Request.application
    def serve(request: wrappers.Request) -> Any:
        try:
            asked = Request(catalog, request.args)
            if asked.is_outdated:
                return http_util.Respond(request, {"error": _OUTDATED}, _JSON, code=409)
            return http_util.Respond(request, body(asked), content_type)
        except InputError as error:
            return http_util.Respond(request, {"error": str(error)}, _JSON, code=400)
        except Exception as error:
            message = f"This failed because of {own_fault(error)}."
            return http_util.Respond(request, {"error": message}, _JSON, code=500)

    return serve
