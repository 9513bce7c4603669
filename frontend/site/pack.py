"""Packs the Python that the page runs. build.js runs this in Pyodide, whose bytecode it must be."""

from __future__ import annotations

import importlib.util
import io
import marshal
import re
import sys
import sysconfig
import zipfile
from itertools import chain
from pathlib import Path
from typing import Dict, Iterator, List, Set, Tuple

_Files = Dict[str, bytes]

# What viewing may import later, besides what it imports at the start.
_KEPT_WHOLE = re.compile(
    r"(google/protobuf|tftrt_board/(model|readers|graph|converter|measured|advice|catalog|views))/.*\.(py|json)"
)
_LICENCE = re.compile(r".*\.dist-info/(licenses/)?LICENSE")
_NOT_CHECKED_AGAINST_A_SOURCE = b"\x01" + bytes(11)


def pack(repository: str, wheels: str, scripts: str) -> _Files:
    """The two archives, by name. `scripts` is the folder with the tab's bundle, for offline reports."""
    own = Path(repository, "frontend/site/python")
    archives = sorted(Path(wheels).glob("*.whl"))
    imported = _imported_at_start([own, Path(repository), *archives])

    available = chain(
        *map(_members, archives), _under(Path(repository), "tftrt_board/**/*.*"), _under(own, "*.py")
    )
    packages = {
        name: content for name, content in available if name in imported or _KEPT_WHOLE.fullmatch(name)
    }
    packages.update(
        (f"tftrt_board/static/{name}", content) for name, content in _under(Path(scripts), "*.js")
    )
    standard = dict(_members(_standard_library()))
    return {
        "packages.zip": _zipped(packages, set(packages)),
        "python_stdlib.zip": _zipped(standard, imported),
    }


def licences(wheels: str) -> List[Tuple[str, str]]:
    """Each wheel's name and version, with its licence."""
    members = chain(*map(_members, sorted(Path(wheels).glob("*.whl"))))
    found = ((name, content) for name, content in members if _LICENCE.fullmatch(name))
    return [(name.partition(".dist-info")[0].replace("-", " "), content.decode()) for name, content in found]


def _standard_library() -> Path:
    return Path(f"/lib/python{sysconfig.get_config_var('py_version_nodot')}.zip")


def _imported_at_start(roots: List[Path]) -> Set[str]:
    """The files' names. A module that Pyodide lacks fails the build here, and not the page."""
    sys.path[:0] = map(str, roots)
    importlib.import_module("viewer")
    stems = [name.replace(".", "/") for name in sys.modules]
    return {stem + ending for stem in stems for ending in (".py", "/__init__.py")}


def _members(path: Path) -> Iterator[Tuple[str, bytes]]:
    with zipfile.ZipFile(path) as archive:
        yield from ((name, archive.read(name)) for name in archive.namelist())


def _under(root: Path, pattern: str) -> Iterator[Tuple[str, bytes]]:
    return ((path.relative_to(root).as_posix(), path.read_bytes()) for path in root.glob(pattern))


def _zipped(files: _Files, to_compile: Set[str]) -> bytes:
    """Bytecode is larger than source, but compiling at each visit would take seconds."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in sorted(files.items()):
            if name in to_compile and name.endswith(".py"):
                name, content = f"{name}c", _bytecode(name, content)
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 9)  # with no date
    return packed.getvalue()


def _bytecode(name: str, source: bytes) -> bytes:
    code = compile(source, name, "exec", dont_inherit=True)
    return importlib.util.MAGIC_NUMBER + _NOT_CHECKED_AGAINST_A_SOURCE + marshal.dumps(code)
