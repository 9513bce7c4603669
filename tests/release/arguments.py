"""What can be passed to the command, and to the Python functions."""

import argparse
import inspect
from unittest import mock

import tftrt_board
from tests.command import run


def command_line():
    """Each command's arguments: how many values one takes, and whether it is required or repeatable."""
    with mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True) as parse:
        parse.side_effect = SystemExit
        run()
    (commands,) = (action.choices for action in parse.call_args[0][0]._actions if action.choices)
    found = {}
    for command, parser in commands.items():
        positional = [action for action in parser._actions if not action.option_strings]
        for action in parser._actions:
            traits = [
                "no value" if action.nargs == 0 else "a value",
                "required" if action.required else "optional",
                "repeatable" if isinstance(action, argparse._AppendAction) else "once",
            ]
            for name in action.option_strings or [f"argument {positional.index(action) + 1}"]:
                found[f"{command} {name}"] = traits
    return found


def python_signatures(scratch):
    with tftrt_board.record(scratch / "signatures") as recorded:
        measurement = recorded.measure("made up", lambda: None, calls=1)
    functions = (tftrt_board.log_graph, tftrt_board.record, recorded.add, recorded.measure)
    return {
        **{function.__name__: _parameters(function) for function in functions},
        "measure's result": list(measurement._fields),
    }


def _parameters(function):
    parameters = inspect.signature(function).parameters.values()
    return [f"{each.replace(annotation=each.empty)} ({each.kind.description})" for each in parameters]
