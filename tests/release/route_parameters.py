"""What each parameter of the routes does. A route passes over one that it does not know, with status 200."""

import json
from urllib.parse import parse_qsl

_BERT, _LSTM, _SMALL = "run=bert/default", "run=tf2.13-lstm/converted", "run=float64-regressor"
_ENGINE = "engine:TRTEngineOp_000_003"


def _chosen(run, **options):
    return f"chosen={json.dumps({run: options})}"


# A request, and a parameter that is added to it.
_ADDITIONS = (
    ("runs?", "in_view=resnet50&in_view=detector"),
    ("summary?", _BERT),
    (f"summary?{_BERT}", "signature=serving_default"),
    (f"summary?{_BERT}", "signature=no_such_key"),
    (f"summary?{_LSTM}", "original="),
    (f"summary?{_LSTM}", "log="),
    (f"summary?{_LSTM}", "log=no_such_log"),
    ("time?run=illustration", "profile="),
    ("layers?run=illustration", "engine_layers="),
    (f"work?{_BERT}", 'shapes={"token_ids": [8, 128]}'),
    (f"summary?{_BERT}", "minimum_segment_size=100"),
    (f"summary?{_BERT}", "max_engines=5"),
    (f"summary?{_BERT}", "dynamic_shape=true"),
    ("summary?run=bert/dynamic", "dynamic_shape=false"),
    (f"summary?{_BERT}", "assume_supported=Pad,Einsum"),
    (f"summary?{_BERT}", "revision=an old one"),
    (f"summary?{_BERT}", "revision=REVISION"),
    (f"comparison?{_BERT}", "base=bert/dynamic"),
    (f"comparison?{_BERT}&base=bert/dynamic", _chosen("bert/dynamic", signature="no_such_key")),
    ("best?", _chosen("bert/fixed", signature="no_such_key")),
    *((f"{route}?{_BERT}", "view=layers") for route in ("level", "tensors", "contents", "dot")),
    *((f"{route}?{_BERT}", f"box=root&box={_ENGINE}") for route in ("level", "tensors", "dot")),
    (f"dot?{_BERT}", "opened=f"),
    (f"search?{_BERT}", "q=Einsum"),
    (f"search?{_BERT}&q=layer_0", "view=layers"),
    (f"overlay?{_BERT}", "name=reason"),
    (f"overlay?{_BERT}&name=change", "base=bert/dynamic"),
    *((f"details?{_BERT}", f"id={box}") for box in ("root", _ENGINE, "native:0", "op:token_ids")),
    ("export?", f"{_SMALL}&include=float64-regressor"),
    (f"export?{_SMALL}&include=float64-regressor", "include=failed"),
    (f"export?{_SMALL}&include=failed", _chosen("failed", log="no_such_log")),
)


def parameter_effects(server):
    revisions = {run["name"]: run["revision"] for run in server.get("runs").json["runs"]}

    def get(request):
        route, _, text = request.replace("REVISION", revisions["bert/default"]).partition("?")
        query = {}
        for key, value in parse_qsl(text, keep_blank_values=True):
            query.setdefault(key, []).append(value)
        return server.get(route, **query)

    found = {}
    for request, addition in _ADDITIONS:
        before, after = get(request), get(f"{request}&{addition}")
        answer = "the same answer" if after.data == before.data else "another answer"
        found[f"{request} + {addition}"] = f"{before.status_code}, then {after.status_code} and {answer}"
    found["export starts with"] = get(f"export?{_SMALL}&include=failed").data.decode().splitlines()[0]
    return found
