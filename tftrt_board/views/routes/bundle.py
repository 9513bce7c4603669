"""The bundled frontend."""

from pathlib import Path

from tftrt_board.model.errors import InputError

SCRIPTS = ("index.js", "worker.js")

_FOLDER = Path(__file__).parents[2] / "static"


def read_script(name: str) -> str:
    try:
        return (_FOLDER / name).read_text(encoding="utf-8")
    except FileNotFoundError:
        raise InputError("The frontend is not built: run `python frontend/run.py build`.") from None
