"""A request's parameters."""

from __future__ import annotations

from typing import Dict, Iterable, List, Mapping, Tuple, Union


class Query(Dict[str, str]):
    """Each key's first value, and all of them through `getlist`. A browser's Python has no werkzeug."""

    def __init__(self, parameters: Union[Mapping[str, str], Iterable[Tuple[str, str]]] = ()) -> None:
        self._pairs = list(parameters.items() if isinstance(parameters, Mapping) else parameters)
        super().__init__(reversed(self._pairs))

    def getlist(self, key: str) -> List[str]:
        return [value for name, value in self._pairs if name == key]
