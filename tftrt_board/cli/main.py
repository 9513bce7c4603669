"""The command's entry point."""

from __future__ import annotations

import argparse
import gc
import sys
from typing import Optional, Sequence

from tftrt_board.cli import compare, convert, doctor, export, extract, fix, import_, report, what_if
from tftrt_board.cli.common import OWN_FAULT, UNREADABLE, printable
from tftrt_board.model.errors import InputError, own_fault

_COMMANDS = (report, compare, what_if, export, import_, convert, fix, doctor, extract)
_INTERRUPTED = 130


def main(argv: Optional[Sequence[str]] = None) -> int:
    parser = argparse.ArgumentParser(
        prog="tftrt-board", description="See what TF-TRT did to a model, and what to change."
    )
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in _COMMANDS:
        command.add_parser(subparsers)
    args = parser.parse_args(argv)
    # Graphs make no garbage, and tracing them over and over is a third of the time.
    gc.set_threshold(1_000_000)
    if hasattr(sys.stdout, "reconfigure"):  # not every terminal has an arrow
        sys.stdout.reconfigure(errors="replace")
    try:
        return int(args.run(args))
    except InputError as error:
        print(printable(f"tftrt-board: {error}"), file=sys.stderr)
        return UNREADABLE
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # as with `| head`
        sys.stdout = None
        return 0
    except OSError as error:  # such as a full disk
        print(printable(f"tftrt-board: {error}"), file=sys.stderr)
        return UNREADABLE
    except Exception as error:
        print(printable(f"tftrt-board: stopped by {own_fault(error)}."), file=sys.stderr)
        return OWN_FAULT


if __name__ == "__main__":
    sys.exit(main())
