"""Serves the routes of `views/routes` as WSGI applications."""

from __future__ import annotations

from typing import Any, Dict, Sequence

from tensorboard.backend import http_util
from werkzeug import wrappers

from tftrt_board.catalog import Catalog
from tftrt_board.views.routes.answers import Answerer, answerers
from tftrt_board.views.routes.query import Query


def build_routes(catalog: Catalog, logdirs: Sequence[str]) -> Dict[str, Any]:
    return {f"/{route}": _application(answerer) for route, answerer in answerers(catalog, logdirs).items()}


def _application(answerer: Answerer) -> Any:
    @wrappers.Request.application
    def serve(request: wrappers.Request) -> Any:
        answer = answerer(Query(request.args.items(multi=True)))
        return http_util.Respond(request, answer.body, answer.content_type, code=answer.status)

    return serve
