"""The keys of some JSON answers and their types, with no values but the codes."""

from collections import Counter, defaultdict

_TYPE_NAMES = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}
# Objects whose keys are data, by the end of their path. Each counts as the one key "*".
_MAPS = (
    *("route level", "route tensors", "route overlay.ops", "route overlay.engines", "route native.reasons"),
    *("route findings.marks", ".findings[].change", ".engines[].ops", "route overlay.estimates"),
    *(".signatures", ".signatures.*.inputs", ".signatures.*.outputs", ".engine_assets"),
)
# Arrays in which each place has a meaning of its own.
_TUPLES = (
    *(".strip[]", "route contents.nodes[]", "route details.facts[]", "route details.attrs[]"),
    *("route details.reasons[]", "route details.layers[]", "route details.op_types[]"),
)
# Strings that a program may test for. Each one that is seen counts as a key, such as "x.kind=loop".
_CODES = (
    *("report.runs[].native[].reason.code", ".severity", "report.runs[].findings[].evidence"),
    *("route native.ops[].code", "route native.ops[].evidence", ".kind", ".placement", ".role", ".fate"),
    *(".reduction[].step", ".reduction[].key", ".direction", ".measure", ".reformat.side"),
)
ABSENT = "absent"


class Shape:
    def __init__(self):
        self._types = defaultdict(set)
        self._objects = Counter()  # how many were seen at each path
        self._members = Counter()  # by that path and a key

    def add(self, path, value):
        self._types[path].add(_TYPE_NAMES[type(value)])
        if isinstance(value, str) and path.endswith(_CODES):
            self._types[f"{path}={value}"].add("string")
        elif isinstance(value, list):
            for index, item in enumerate(value):
                self.add(f"{path}[{index if path.endswith(_TUPLES) else ''}]", item)
        elif isinstance(value, dict) and path.endswith(_MAPS):
            for item in value.values():
                self.add(f"{path}.*", item)
        elif isinstance(value, dict):
            self._objects[path] += 1
            for key, item in value.items():
                self._members[path, key] += 1
                self.add(f"{path}.{key}", item)

    def types(self):
        """By path, such as "report.runs[].name". A key that some objects lack has the type "absent" too."""
        found = {path: set(names) for path, names in self._types.items()}
        for (path, key), count in self._members.items():
            if count < self._objects[path]:
                found[f"{path}.{key}"].add(ABSENT)
        return {path: " ".join(sorted(names)) for path, names in sorted(found.items())}


def breaks(released, now):
    """A sentence for each released key that is lost, or has a type that it did not have."""
    found = []
    for path, types in released.items():
        allowed = set(types.split()) | ({"integer"} if "number" in types else set())
        if path not in now:
            found.append(f"{path} is lost")
        elif allowed - {"null", ABSENT} and not allowed.issuperset(now[path].split()):  # null tells no type
            found.append(f"{path} was {types}, and is {now[path]}")
    return found
