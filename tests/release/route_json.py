"""The shape of each route's answers."""

from tests.release.json_shape import Shape

_PLAIN_ROUTES = (
    *("summary", "plan", "findings", "engines", "native", "work", "scopes", "time", "layers", "layers_dot"),
    *("log", "brief", "fates", "rewrites", "blockers", "markdown"),
)
_OVERLAYS = ("reason", "precision", "flops", "time", "rewrite", "change")
_CHANGE = {"dynamic_shape": "true", "max_engines": "0", "assume_supported": "Einsum,Conv3D"}


def route_json(server):
    shape = Shape()

    def ask(route, **query):
        response = server.get(route, **query)
        assert response.status_code in (200, 400), response.json
        shape.add(f"route {route}" if response.status_code == 200 else "route refused", response.json)
        return response.json if response.status_code == 200 else None

    for entry in ask("runs")["runs"]:
        _ask_about(ask, run=entry["name"])
    _ask_about(ask, run="bert/default", **_CHANGE)
    _ask_about(ask, run="bert/default", shapes='{"token_ids": [8, 128]}')
    ask("best")
    ask("time", run="profiles/onednn", profile="profiles/onednn/vm.xplane.pb")
    ask("summary", run="resnet50", log="tf2.13-lstm/convert.log")  # which does not fit
    ask("comparison", run="bert/dynamic", base="bert/default")
    ask("summary", run="no such run")
    return shape.types()


def _ask_about(ask, **run_query):
    for route in _PLAIN_ROUTES:
        ask(route, **run_query)
    ask("search", q="a", **run_query)
    ask("comparison", base=run_query["run"], **run_query)
    for name in _OVERLAYS:
        ask("overlay", name=name, base=run_query["run"], **run_query)
    for view in ("segments", "layers"):
        ask("search", q="TensorRT|block", view=view, **run_query)
        ask("dot", view=view, **run_query)
        contents = ask("contents", view=view, **run_query)
        boxes = ["root", *contents["open_all"][:5]]
        ask("tensors", view=view, box=boxes, **run_query)
        levels = ask("level", view=view, box=boxes, **run_query)
        inside = [box["id"] for level in levels.values() for box in level["boxes"][:8]]
        for box_id in ("root", *inside):
            ask("details", view=view, id=box_id, **run_query)
