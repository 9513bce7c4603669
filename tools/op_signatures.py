"""Write each TensorFlow op's outputs to the table that lets viewing do without TensorFlow.

Usage, with the `converter` extra installed: python tools/op_signatures.py
"""

import json
from pathlib import Path
from typing import Any, Dict, List, Optional

import tensorflow as tf
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.client import pywrap_tf_session

TABLE = Path(__file__).resolve().parent.parent / "tftrt_board/graph/op_signatures.json"


def describe_output(output: Any, defaults: Dict[str, int]) -> List[Optional[str]]:
    """[name, fixed or default dtype, attribute with the dtype or dtypes, attribute with the count]"""
    dtype = output.type or defaults.get(output.type_attr)
    return [
        output.name,
        tf.as_dtype(dtype).base_dtype.name if dtype else None,
        output.type_attr or output.type_list_attr or None,
        output.number_attr or None,
    ]


def main() -> None:
    buffer = pywrap_tf_session.TF_GetAllOpList()
    ops = op_def_pb2.OpList.FromString(pywrap_tf_session.TF_GetBuffer(buffer)).op
    lines = []
    for op in sorted(ops, key=lambda op: op.name):
        defaults = {attr.name: attr.default_value.type for attr in op.attr}
        outputs = [describe_output(output, defaults) for output in op.output_arg]
        lines.append(f'"{op.name}":{json.dumps(outputs, separators=(",", ":"))}')
    TABLE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
