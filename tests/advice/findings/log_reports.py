"""Reports on logs. Lines that are written in the tests are made up, in TensorFlow's wording."""

from tests.command import report
from tests.corpus import corpus

WARNING = "2023-08-01 10:00:00.000000: W tensorflow/compiler/tf2tensorrt/kernels/trt_engine_op.cc:936] "
ERROR = "2023-08-01 10:00:00.000000: E tensorflow/compiler/tf2tensorrt/utils/trt_logger.cc:40] "


def by_code(run):
    return {finding["code"]: finding for finding in run["findings"]}


def fault(name):
    return report(corpus(f"faults/{name}"))


def write_log(tmp_path, *lines):
    (tmp_path / "run.log").write_text("\n".join(lines))
    return tmp_path / "run.log"


def of_lines(tmp_path, *lines):
    return report(write_log(tmp_path, *lines))
