"""Made-up serialized engines, which TensorRT could not load.

Each has only as much of its layout as surrounds the names.
"""

import struct
import zlib

from tensorboard.compat.proto import tensor_shape_pb2

from tftrt_board.readers import records, wire

VERSIONS = ("7.1", "8.0", "8.2", "8.6")


def tagged_engine(names, version="8.0", weights=b"", count=None):
    flag = b"\0" if version in ("7.1", "8.0") else b"\x80"
    char, long = (b"\x0d", b"\x09") if version == "7.1" else (b"\x0c", b"\x08")

    def tag(number):
        return number + flag + b"\x01\0"

    def string(text):
        length = struct.pack("<Q", len(text.encode()))
        return tag(b"\x18") + length + b"\x01" + flag + tag(char) + length + text.encode()

    def tensor(name):
        return string(name) + tag(b"\x11") + tag(b"\x07") + struct.pack("<I", 4) + b"\x01" + flag

    mark = tag(b"\x0f") + tag(b"\x07") + struct.pack("<I", 9)
    body = string("Unnamed Network 0") + weights + tensor("TensorRTInputPH_0")
    body += tag(b"\x08") + struct.pack("<Q", len(names) if count is None else count)
    body += tag(b"\x40") if version == "7.1" else b""
    for index, name in enumerate(names):
        body += mark + tag(b"\x70") + tensor(f"Reformatted Input Tensor 0 to {name}") + tensor(f"t{index}")
        body += string(name) + (string("[ONNX Layer: x]") if version == "8.6" else b"")
        body += mark + tag(long) + bytes(8)
    return _header(version, body) + body


def _header(version, body):
    size, checksum = len(body), zlib.crc32(body)
    return {
        "7.1": b"ptrt" + struct.pack("<IIQI", 0x61, 0xD3, size, checksum),
        "8.0": b"ptrt" + struct.pack("<IIIQ", 0x2B, 0x100, checksum, size),
        "8.2": b"ptrt" + struct.pack("<IIIQ", 0, 0xCD, 0, size),
        "8.6": b"ftrt" + struct.pack("<IQQ", 0, 1, size + 24),
    }[version]


def engine_of_unknown_layout(strings):
    body = b"".join(b"\x05\x07" + struct.pack("<Q", len(text)) + text.encode() for text in strings)
    return _header("8.2", body) + body


def write_asset(model, engine, *serialized_engines):
    """The first is for a batch of 1, the second for 2, and so on."""
    content = b""
    for batch, serialized_engine in enumerate(serialized_engines, 1):
        shape = tensor_shape_pb2.TensorShapeProto(dim=[{"size": batch}, {"size": 3}]).SerializeToString()
        content += records.frame(wire.encode_sized(1, shape) + wire.encode_sized(2, serialized_engine))
    (model / "assets").mkdir(exist_ok=True)
    path = model / "assets" / f"trt-serialized-engine.{engine}"
    path.write_bytes(content)
    return path


# For the first engine of tf2.13-mobilenet-denylist.
CASE, ENGINE = "tf2.13-mobilenet-denylist", "TRTEngineOp_000_001"
SCOPE = "StatefulPartitionedCall/mobilenetv2_0.35_96/"
FUSED = (
    f"{ENGINE}/{SCOPE}Conv1/Conv2D-conv:CONVOLUTION + {ENGINE}/{SCOPE}Conv1_relu/Relu6-activation:ACTIVATION"
)
LAYERS = [
    f"Reformatting CopyNode for Input Tensor 0 to {FUSED}",
    FUSED,
    f"{ENGINE}/{SCOPE}expanded_conv_project/Conv2D-conv:CONVOLUTION",
]
