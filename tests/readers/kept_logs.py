"""Made-up training output to put around real logs, and ways to see what is read from a file."""

from tests.corpus import corpus
from tftrt_board.catalog.contents.file_kinds import Visit, discover
from tftrt_board.readers.files import stat_file

IMPORT_WARNING = (
    "2024-01-01 10:00:00.000000: W tensorflow/compiler/tf2tensorrt/utils/py_utils.cc:38] "
    "TF-TRT Warning: Could not find TensorRT\n"
)


def keras_2_bar(step):
    arrow = f"{'=' * (step % 30)}>".ljust(30, ".")
    bar = f"\r{step:5}/99999 [{arrow}] - ETA: 9s - loss: 0.{step % 9999:04}"
    return "\b" * len(bar) + bar


def keras_3_bar(step):
    bar = f"\r\x1b[1m{step}/99999\x1b[0m \x1b[32m{'━' * 20}\x1b[0m \x1b[1m9s\x1b[0m 2ms/step - loss: 0.1234"
    return "\b" * len(bar) + bar


def tqdm_bar(step):
    return f"\rEpoch 1: {step % 100:3}%|{'█' * (step % 40):40}| {step}/99999 [00:01<00:09,  9.50it/s]"


def spinner(step):
    return "\b" + "|/-\\"[step % 4]


def training_line(step):
    return f"step {step}: 損失 = {step % 977 / 977:.4f}, mean_absolute_error → {step % 97}\n"


def output(draw, size):
    """About `size` bytes of it."""
    return "".join(map(draw, range(size // len(draw(50).encode()))))


def real_log(case):
    return corpus(f"{case}/convert.log").read_text()


def visit(path, earlier=None, name="log"):
    return discover(Visit(stat_file(str(path), name), earlier_scan=earlier and earlier.scan))


def loaded(found):
    return [each for source in found.sources for each in source.load()]


def read_file(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return loaded(visit(path))
