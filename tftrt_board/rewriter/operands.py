"""Turns what a rule writes, such as op("Mul", x, 0.5), into an op's inputs and attributes."""

from typing import Any, Callable, Dict, List, Mapping, Sequence, Tuple

import numpy as np
import tensorflow as tf

from .definitions import definition, encoded, with_defaults
from .values import Value


def bound(
    op_type: str, operands: Sequence[Any], options: Mapping[str, Any], constant: Callable[[Any, str], Value]
) -> Tuple[List[Value], Dict[str, Any]]:
    arguments = definition(op_type).input_arg
    groups = [each if argument.number_attr else [each] for argument, each in zip(arguments, operands)]
    settings = dict(options)
    for argument, group in zip(arguments, groups):
        if argument.number_attr:
            settings[argument.number_attr] = len(group)
        for operand in group:
            if argument.type_attr and isinstance(operand, Value):
                settings.setdefault(argument.type_attr, operand.dtype)

    def as_value(operand: Any, argument: Any) -> Value:
        if isinstance(operand, Value):
            return operand
        if argument.type:
            return constant(operand, tf.as_dtype(argument.type).name)
        is_fractional = np.size(operand) and np.asarray(operand).dtype.kind == "f"
        return constant(
            operand, settings.setdefault(argument.type_attr, "float32" if is_fractional else "int32")
        )

    inputs = [as_value(operand, argument) for argument, group in zip(arguments, groups) for operand in group]
    kinds = {attr.name: attr.type for attr in definition(op_type).attr}
    return inputs, with_defaults(
        op_type, {name: encoded(kinds[name], value) for name, value in settings.items()}
    )
