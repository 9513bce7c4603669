"""The command's entry point."""

from __future__ import annotations

import argparse
import atexit
import contextlib
import gc
import signal
import sys
import threading
from typing import Any, Iterator, NoReturn, Optional, Sequence

from tftrt_board.cli import compare, convert, doctor, export, extract, fix, import_, report, view, what_if
from tftrt_board.cli.common import OWN_FAULT, UNREADABLE
from tftrt_board.cli.streams import to_stderr, to_stdout
from tftrt_board.model.errors import InputError, own_fault
from tftrt_board.model.lines import lines_of
from tftrt_board.version import VERSION

_COMMANDS = (view, report, compare, what_if, export, import_, convert, fix, doctor, extract)
_BY_SIGNAL = 128  # plus its number, as a shell reports it


class _Parser(argparse.ArgumentParser):
    """A parser that prints through `streams`, since argparse itself hides a failure to write."""

    def print_help(self, file: Any = None) -> None:
        to_stdout(*self.format_help().splitlines())

    def error(self, message: str) -> NoReturn:
        to_stderr(*self.format_usage().splitlines(), f"{self.prog}: error: {message}")
        self.exit(UNREADABLE)


class _PrintVersion(argparse.Action):
    """Prints the version through `streams`, since argparse's own action hides a failure to write."""

    def __call__(self, parser: argparse.ArgumentParser, *args: Any, **kwargs: Any) -> NoReturn:
        to_stdout(f"{parser.prog} {VERSION}")
        parser.exit()


@contextlib.contextmanager
def _stopping_in_order() -> Iterator[None]:
    """Makes a request to stop act as Ctrl-C does, which ends child processes and removes scratch folders."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    # One that is ignored, as under nohup, stays so.
    caught = [
        each for each in signal.Signals if each.name in names and signal.getsignal(each) == signal.SIG_DFL
    ]

    def interrupt(number: int, _: object) -> None:
        for each in caught:  # a second one must not break off the clean-up
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt(number)

    for each in caught:
        signal.signal(each, interrupt)
    try:
        yield
    finally:
        for each in caught:
            signal.signal(each, signal.SIG_DFL)


def main(argv: Optional[Sequence[str]] = None) -> int:
    parser = _Parser(prog="tftrt-board", description="See what TF-TRT did to a model, and what to change.")
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="print the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in _COMMANDS:
        command.add_parser(subparsers)
    # Graphs make no garbage, and tracing them over and over is a third of the time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)  # nor need they be taken apart at the end
    if hasattr(sys.stdout, "reconfigure"):  # not every terminal's encoding has characters such as →
        sys.stdout.reconfigure(errors="replace")
    try:
        args = parser.parse_args(argv)
        with _stopping_in_order():
            return int(args.run(args))
    except (InputError, OSError) as error:  # an OSError for a full disk, say
        first, *others = lines_of(error)
        to_stderr(f"tftrt-board: {first}", *others)
        return UNREADABLE
    except KeyboardInterrupt as interrupt:
        return _BY_SIGNAL + int(interrupt.args[0] if interrupt.args else signal.SIGINT)
    except Exception as error:
        to_stderr(f"tftrt-board: stopped by {own_fault(error)}.")
        return OWN_FAULT


if __name__ == "__main__":
    sys.exit(main())
