"""The top of a script: what the user edits, the arguments, and the refusal to overwrite."""

from __future__ import annotations

from typing import List, Sequence

from tftrt_board.advice.script.keywords import covers_a_range
from tftrt_board.advice.script.literals import assignment, bracketed, literal
from tftrt_board.advice.script.shapes import Shapes, has_open_sizes, served_shapes, taken_shapes
from tftrt_board.advice.script.target import Target
from tftrt_board.model.gpu_result import FILE_NAME, FOLDER, TOLERANCES, result_path
from tftrt_board.model.release import dotted
from tftrt_board.model.settings import FORBIDS_FALLBACK_SINCE, SETTINGS, Settings

_FALLBACK_LOGGED_QUIETLY_SINCE = (1, 14)
_MODULES = ("json", "logging", "os", "re", "subprocess", "sys", "tempfile", "timeit", "traceback")

_DOCSTRING = '''"""Converts a {source} with TF-TRT, and tells whether the result is right and faster.

Run it with TensorFlow {tensorflow}, on the kind of GPU that will serve the model:

    python {usage}

SOURCE is the unconverted {source}. The converted one is saved as DEST, and what was measured
as {result}, which the TF-TRT tab shows.
The exit status is 0 only if all engines ran and the outputs agree.
{calibration}"""'''
_ABOUT_CALIBRATION = """
Each BATCH.npz holds one batch of real inputs, with an array for each name in DTYPES. INT8 is
calibrated on them, so give a few hundred samples in all, like those that you serve.
"""

_FIXED = "# The model takes these shapes only."
_RANGE = """# Edit these: the smallest and the largest input that you serve. The open sizes are guesses.
# The engines cover all shapes between the two. Any other shape falls back to TensorFlow."""
_EACH_SHAPE = """# Edit these: list every shape that you serve. The open sizes are guesses.
# With this profile strategy, a shape that is not listed can fall back to TensorFlow."""
_EACH_SIZE = """# Edit these: list each size that you serve, at its largest batch. The open sizes are guesses.
# An engine also serves smaller batches, and no larger one."""
_TAKEN = """# The model was seen to take these. Add the smallest and the largest input that you serve.
# The engines cover all shapes between them. Any other shape falls back to TensorFlow."""
_ABOUT_TOLERANCES = """\
# How far an output may be off, as a share of its largest value. For integers and text, it is
# the share of the values that may differ."""

_CHECK_SHAPES = """if any(None in shapes.values() for shapes in SHAPES):
    sys.exit("The model does not state the shape of every input. Fill in SHAPES, at the top.")"""
_FIND_EXAMPLES = """HERE = glob.escape(os.path.dirname(sys.argv[0]))
EXAMPLES = sorted(glob.glob(os.path.join(HERE, "examples", "*.npz")))
if not EXAMPLES:
    print("The folder of examples is not beside this script, so the inputs are made up.")"""
_SHOW_FALLBACKS = 'os.environ["TF_CPP_VMODULE"] = "trt_engine_op=1," + os.environ.get("TF_CPP_VMODULE", "")'

_REFUSE = '    sys.exit(DEST + " exists already. Name a new DEST, so that nothing is overwritten.")'
_GUARD_GRAPH = f"""GRAPH_FILE, RESULT_FILE = DEST, DEST + ".{FILE_NAME}"
if gfile.Exists(DEST):
{_REFUSE}"""
_GUARD_FOLDER = f"""GRAPH_FILE = os.path.join(DEST, "saved_model.pb")
RESULT_FILE = os.path.join(DEST, "{FOLDER}", "{FILE_NAME}")
if gfile.Exists(DEST) and (  # the result of a try that saved no model may be replaced
    not gfile.IsDirectory(DEST)
    or any(name != "{FILE_NAME}" for _, _, names in gfile.Walk(DEST) for name in names)
):
{_REFUSE}"""


def opening(target: Target, settings: Settings, imports: str) -> str:
    served = served_shapes(target, settings)
    modules = sorted([*_MODULES, *["glob"] * target.has_examples])
    parts = (
        _docstring(target, settings),
        "\n".join(f"import {module}" for module in modules),
        _what_to_edit(target, settings, served),
        _arguments(target, settings, served),
        "\n".join(_environment(target, settings)),
        f"import numpy as np\n{imports}",
        _GUARD_GRAPH if target.signature_key is None else _GUARD_FOLDER,
    )
    return "\n\n".join(parts)


def _docstring(target: Target, settings: Settings) -> str:
    calibrates, is_frozen = settings.is_calibrated, target.signature_key is None
    return _DOCSTRING.format(
        source="frozen graph" if is_frozen else "SavedModel",
        tensorflow=dotted(target.tensorflow),
        usage="convert.py SOURCE DEST BATCH.npz [BATCH.npz ...]" if calibrates else "convert.py SOURCE DEST",
        result=result_path("DEST", is_folder=not is_frozen),
        calibration=_ABOUT_CALIBRATION if calibrates else "",
    )


def _about_shapes(target: Target, settings: Settings, served: Sequence[Shapes]) -> str:
    if not has_open_sizes(target):
        return _FIXED
    if not settings.use_dynamic_shape:
        return _EACH_SIZE
    if not covers_a_range(settings):
        return _EACH_SHAPE
    return _TAKEN if served == taken_shapes(target) else _RANGE


def _what_to_edit(target: Target, settings: Settings, served: Sequence[Shapes]) -> str:
    key = target.signature_key
    lines = [
        _about_shapes(target, settings, served),
        bracketed("SHAPES = [", list(map(literal, served)), "]"),
        assignment("DTYPES", {each.name: each.spec.dtype or "float32" for each in target.inputs}),
        assignment("OUTPUTS", target.outputs) if key is None else f"SIGNATURE = {literal(key)}",
        _ABOUT_TOLERANCES,
        assignment("TOLERANCES", TOLERANCES),
    ]
    return "\n".join(lines)


def _arguments(target: Target, settings: Settings, served: Sequence[Shapes]) -> str:
    if settings.is_calibrated:
        lines = [
            "if len(sys.argv) < 4:",
            '    sys.exit("INT8 needs real calibration data.\\n" + __doc__)',
            "SOURCE, DEST, CALIBRATION_FILES = sys.argv[1], sys.argv[2], sys.argv[3:]",
        ]
    else:
        lines = ["if len(sys.argv) != 3:", "    sys.exit(__doc__)", "SOURCE, DEST = sys.argv[1:]"]
    if any(None in shapes.values() for shapes in served):
        lines.append(_CHECK_SHAPES)
    if target.has_examples:
        lines.append(_FIND_EXAMPLES)
    return "\n".join(lines)


def _environment(target: Target, settings: Settings) -> List[str]:
    variables = {name: value for name, value in settings.environment_in(target.tensorflow).items() if value}
    lines = [
        "# These must be set before TensorFlow is imported.",
        'os.environ["TF_CPP_MIN_LOG_LEVEL"] = "0"  # the verdict needs the warnings',
        *(f"os.environ[{literal(name)}] = {literal(value)}" for name, value in variables.items()),
    ]
    denylist = SETTINGS["op_denylist"].variable_in(target.tensorflow)
    if target.drops_denylist and denylist and denylist not in variables:
        lines.append(f"os.environ.pop({literal(denylist)}, None)")
    hides_fallbacks = _FALLBACK_LOGGED_QUIETLY_SINCE <= target.tensorflow < FORBIDS_FALLBACK_SINCE
    return [*lines, _SHOW_FALLBACKS] if hides_fallbacks else lines
