"""Reads the text of a conversion script."""

import ast


def constants(text):
    assignments = (node for node in ast.parse(text).body if isinstance(node, ast.Assign))
    named = ((getattr(node.targets[0], "id", ""), node.value) for node in assignments)
    return {
        name: ast.literal_eval(value)
        for name, value in named
        if name in ("SHAPES", "DTYPES", "SIGNATURE", "OUTPUTS")
    }
