"""The end of a script: it checks and times the conversion, saves the result, and gives its verdict.

measured/gpu_verdict.py judges the saved result by the same rules.
"""

from __future__ import annotations

from typing import Iterator

from tftrt_board.advice.script.inputs import inputs_function
from tftrt_board.advice.script.keywords import covers_a_range
from tftrt_board.advice.script.literals import literal
from tftrt_board.advice.script.shapes import has_open_sizes
from tftrt_board.advice.script.target import Api, Target
from tftrt_board.model.gpu_result import FORMAT, FORMAT_KEY, LEAST_GAIN, UNFINISHED
from tftrt_board.model.names import BASELINE_FOLDER
from tftrt_board.model.settings import FALLBACK_VARIABLE, FORBIDS_FALLBACK_SINCE, Settings

_DEVICE_DETAILS_SINCE = (2, 3)
_XLA_SINCE = {Api.V2: (2, 1), Api.V1: (1, 12), Api.CONTRIB: (1, 12)}

_NOTE_ENGINES = """
def note_engines(graph_def):
    for nodes in [graph_def.node] + [function.node_def for function in graph_def.library.function]:
        for node in (each for each in nodes if each.op == "TRTEngineOp"):
            result["engines"][node.name.split("/")[-1]] = "untried"
            result["precision"] = {precision}
            result["use_dynamic_shape"] = "_use_implicit_batch" in node.attr and (
                not node.attr["_use_implicit_batch"].b)
    result["tolerance"] = TOLERANCES.get(result["precision"])
    save_result()  # in case a build ends the process
"""
_PRECISION = 'node.attr["precision_mode"].s.decode()'
_PRECISION_IN_CONTRIB = 'node.attr["precision_mode"].s.decode() if "precision_mode" in node.attr else {}'

_DIFFERENCE = '''
def difference(expected, actual):
    """A number to hold against the tolerance, or else what is wrong."""
    expected, actual = np.asarray(expected), np.asarray(actual)
    if expected.shape != actual.shape:
        return "another shape"
    if not expected.size:
        return "empty"
    is_other = expected != actual
    if expected.dtype.kind != "f" or not is_other.any():
        return float(np.mean(is_other))
    if np.isnan(expected).any():
        return "NaN in the original"
    gap = np.abs(expected[is_other].astype(float) - actual[is_other]).max()
    largest = np.abs(np.where(np.isinf(expected), 0, expected)).max()
    return float(gap / (largest or 1)) if np.isfinite(gap) else "NaN or infinite"
'''
_DETECTIONS = '''
def paired(expected, actual):
    """Boxes of nearly one score change places, so each moves, with its score and class, to its match."""
    if not any(len(np.unique(each)) > 1 for each in [*expected.values(), *actual.values()]):
        return [dict.fromkeys(expected, [])] * 2  # padding alone counts as empty
    shapes = {name: np.shape(each) for name, each in expected.items() if np.size(each)}
    if any(np.shape(actual[name]) != shapes[name] for name in shapes):
        return expected, actual
    # Each list is images by boxes, or boxes alone. A very long one was not selected, so its order is fixed.
    lists = {each[:-1] or each for each in shapes.values() if 0 < len(each) < 4 and each[-1] >= 4}
    lists -= {each[:1] for each in lists if len(each) > 1}
    for boxes in (each for each in lists if each[-1] <= 2000):
        names = [name for name in shapes if shapes[name][: len(boxes)] == boxes]
        order = np.arange(np.prod(boxes))
        old = {name: np.reshape(expected[name], (len(order), -1)) for name in names}
        new = {name: np.reshape(actual[name], (len(order), -1)) for name in names}
        scales = {name: float(abs(old[name]).max()) or 1 for name in old if old[name].dtype.kind in "fiu"}
        for at in range(len(order)):
            later = order[at : at + boxes[-1] - at % boxes[-1]]  # in the same image
            gaps = (new[name][later] / scale - old[name][at] / scale for name, scale in scales.items())
            closest = np.argmin(sum(np.abs(gap).sum(axis=1) for gap in gaps))
            later[[0, closest]] = later[[closest, 0]]
        actual = dict(actual, **{name: new[name][order].reshape(shapes[name]) for name in names})
    return expected, actual
'''
_MILLISECONDS = '''
def milliseconds(model, inputs):
    """The quartiles of 20 calls, after 5 that warm the model up."""
    seconds = timeit.repeat(lambda: model(inputs), number=1, repeat=25)
    return [1000 * each for each in np.percentile(seconds[5:], [25, 50, 75])]
'''
_SHAPES_TO_TRY = '''
def shapes_to_try(original):
    """SHAPES, and one inside their range. That keeps a factor which both ends have, such as 32."""
    def middle(low, high):
        step = next(each for each in (32, 16, 8, 4, 2, 1) if low % each == high % each == 0)
        return (low + high) // 2 // step * step

    inside = {{name: list(map(middle, SHAPES[0][name], SHAPES[-1][name])) for name in DTYPES}}
    try:
        original({inputs}(inside))
    except tf.errors.InvalidArgumentError:
        print("The original does not take {{}}, so no shape inside the range is tried.".format(inside))
        return SHAPES
    return SHAPES if inside in SHAPES else SHAPES + [inside]
'''
_MEASURE = """
def measure():
{forbidding}    original, converted = load(ORIGINAL), load(DEST)
{reference}    for shapes in {shapes}:
        inputs = {inputs}(shapes)
        expected, actual = {outputs}
        result["trials"].append({{
            "shapes": shapes,
            "differences": {{name: difference(expected[name], actual[name]) for name in expected}},
            "original_ms": milliseconds(original, inputs),
            "converted_ms": milliseconds(converted, inputs),
        }})
"""
_FORBIDDING = f'    os.environ["{FALLBACK_VARIABLE}"] = "0"  # a fallback now raises\n'
_REFERENCE = "    reference = load(SOURCE) if original.has_state else original\n"
_TIME_XLA = """
def time_xla():
    try:
        compiled = load(ORIGINAL, xla=True)
        for trial in result["trials"]:
            trial["xla_ms"] = milliseconds(compiled, {inputs}(trial["shapes"]))
    except Exception as error:
        print("XLA does not compile the original: " + type(error).__name__)
    save_result()
"""

_NOTE_LOG = r'''
def note_log(text):
    """TF-TRT only logs most failures."""
    wanted = "TF-TRT Warning|DefaultLogger|native segment [fw]|TensorRT version|Engine [cb]|alibration [fe]"
    result["log"] = [line for line in text.splitlines() if re.search(wanted, line)]
    loaded = re.search(r"(?:Loaded|against) TensorRT version\D+(\d+)\D+(\d+)\D+(\d+)", text)
    result["tensorrt"] = loaded and ".".join(loaded.groups())
    error = result["error"] or ""
    for name, state in result["engines"].items():
        was_stopped = "disallowed" in error and re.search(name + r"\b", error)
        if state == "build_failed" or re.search(r"Engine creation for \S*" + name + " failed", text):
            state = "build_failed"
        elif was_stopped or re.search(r"native segment for ?\S*" + name + r"\b", text):
            state = "fell_back"
        elif state == "untried" and result["trials"] and not error:
            state = "ran"
        result["engines"][name] = state
'''
_SAVE_RESULT = """
def save_result():
    result["graph_bytes"] = gfile.Stat(GRAPH_FILE).length if gfile.Exists(GRAPH_FILE) else None
    gfile.MakeDirs(os.path.dirname(RESULT_FILE) or ".")
    with gfile.GFile(RESULT_FILE, "w") as file:
        file.write(json.dumps(result, indent=1) + "\\n")
"""
_FAULT = '''
def fault():
    """Why the conversion must not be shipped, or None."""
    def engines(state):
        return ", ".join(sorted(name for name in result["engines"] if result["engines"][name] == state))

    if engines("build_failed"):
        return "TensorRT could not build " + engines("build_failed")
    if engines("fell_back"):
        return engines("fell_back") + " fell back to TensorFlow"
    if result["error"] or not result["engines"]:
        return "The script failed: " + (result["error"] or "the converter made no engine").rstrip(".")
    if engines("not_reached"):
        return "These inputs do not reach " + engines("not_reached")
    found = [pair for trial in result["trials"] for pair in sorted(trial["differences"].items())]
    compared = [(name, each) for name, each in found if each != "empty"]
    for name, each in compared:
        if isinstance(each, str) or each > result["tolerance"]:
            return "The outputs differ, first in " + name
    if not compared or dict(compared).keys() != dict(found).keys():
        return "An output was empty, so nothing was compared in it; give real inputs"
'''
_SPEED = f'''
def speed():
    """Where it gains least. A gap counts if the timings' middle halves do not overlap."""
    trial = min(result["trials"], key=lambda each: each["original_ms"][1] / each["converted_ms"][1])
    before, after = trial["original_ms"], trial["converted_ms"]
    if after[2] < before[0] and before[1] / after[1] >= {LEAST_GAIN}:
        return "{{:.1f}} x faster".format(before[1] / after[1])
    if before[2] < after[0] and after[1] / before[1] >= {LEAST_GAIN}:
        return "{{:.1f}} x slower".format(after[1] / before[1])
    return "No faster"
'''
_PRINT_TRIAL = """
def print_trial(trial):
    print("With inputs of {}:".format(trial["shapes"]))
    for name, found in sorted(trial["differences"].items()):
        if not isinstance(found, str):
            found = "off by {:.2g}, where {} is allowed".format(found, result["tolerance"])
        print("  {}: {}".format(name, found))
    for key, label in (("original_ms", "original"), ("xla_ms", "with XLA"), ("converted_ms", "converted")):
        if key in trial:
            print("  {0}: {2:.2f} ms a call (half took {1:.2f} to {3:.2f})".format(label, *trial[key]))
"""

_ORIGINAL_BEFORE_FIX = f"""\
# `tftrt-board fix` leaves the model that it was given beside the one that it writes.
BEFORE_FIX = os.path.join(os.path.dirname(SOURCE.rstrip("/")), "{BASELINE_FOLDER}")
ORIGINAL = BEFORE_FIX if gfile.Exists(BEFORE_FIX) else SOURCE"""
_GPU_BY_DETAILS = """\
gpus = map(tf.config.experimental.get_device_details, tf.config.experimental.list_physical_devices("GPU"))
    result["gpu"] = next(gpus, {}).get("device_name")"""
_GPU_BY_DEVICES = """\
os.environ["TF_FORCE_GPU_ALLOW_GROWTH"] = "true"  # or listing the devices takes their memory
    gpus = re.findall("name: ([^,]+), pci", str(device_lib.list_local_devices()))
    result["gpu"] = gpus[0] if gpus else None"""
_MAIN = """
{original}
result = {{
    "{format_key}": {format}, "tensorflow": tf.__version__, "gpu": None, "precision": None,
    "baseline": {baseline},
    "engines": {{}}, "trials": [], "error": "{unfinished}",
}}
logging.getLogger("tensorflow").setLevel("INFO")  # for TensorRT's version
log, terminal = tempfile.NamedTemporaryFile(), os.dup(2)
tee = subprocess.Popen(["tee", "-i", log.name], stdin=subprocess.PIPE, stdout=terminal)
os.dup2(tee.stdin.fileno(), 2)
try:
    {gpu}
    save_result()
    convert()
    save_result()
    if result["engines"] and "build_failed" not in result["engines"].values():
        measure()
    result["error"] = None
except Exception as error:
    traceback.print_exc()
    result["error"] = " ".join([type(error).__name__ + ":"] + str(error).split())
sys.stderr.flush()
os.dup2(terminal, 2)
tee.communicate()
note_log(log.read().decode("utf-8", "replace"))
save_result()
{xla}for trial in result["trials"]:
    print_trial(trial)
if fault():
    print("For the cause and a remedy, run: tftrt-board report " + RESULT_FILE)
    print(fault() + ".")
    sys.exit(1)
print("{{}} on the {{}}{than}; the outputs agree.".format(speed(), result["gpu"] or "GPU"{than_value}))
"""
_XLA_LAST = 'if result["trials"]:\n    time_xla()  # last, since XLA can end the process\n'


def imports(target: Target) -> str:
    devices = "from tensorflow.python.client import device_lib\n"
    needed = devices if target.tensorflow < _DEVICE_DETAILS_SINCE else ""
    return f"{needed}from tensorflow.python.platform import gfile"


def sections(target: Target, settings: Settings) -> Iterator[str]:
    inputs = inputs_function(target)
    has_range = bool(settings.use_dynamic_shape) and covers_a_range(settings) and has_open_sizes(target)
    has_xla = target.tensorflow >= _XLA_SINCE[target.api]
    in_contrib = _PRECISION_IN_CONTRIB.format(literal(settings.precision_mode or "FP32"))
    yield _NOTE_ENGINES.format(precision=in_contrib if target.api is Api.CONTRIB else _PRECISION)
    yield _DIFFERENCE
    if target.is_detector:
        yield _DETECTIONS
    yield _MILLISECONDS
    if has_range:
        yield _SHAPES_TO_TRY.format(inputs=inputs)
    yield _measuring(target, "shapes_to_try(original)" if has_range else "SHAPES")
    if has_xla:
        yield _TIME_XLA.format(inputs=inputs)
    yield from (_NOTE_LOG, _SAVE_RESULT, _FAULT, _SPEED, _PRINT_TRIAL, _main(target, has_xla))


def _measuring(target: Target, shapes: str) -> str:
    calls = f"{'reference' if target.api is Api.V2 else 'original'}(inputs), converted(inputs)"
    return _MEASURE.format(
        forbidding=_FORBIDDING if target.tensorflow >= FORBIDS_FALLBACK_SINCE else "",
        reference=_REFERENCE if target.api is Api.V2 else "",
        shapes=shapes,
        inputs=inputs_function(target),
        outputs=f"paired({calls})" if target.is_detector else calls,
    )


def _main(target: Target, has_xla: bool) -> str:
    source = "rewritten" if target.is_rewritten else "source"
    than = ', " against the rewritten model" * (ORIGINAL == SOURCE)'
    return _MAIN.format(
        original=_ORIGINAL_BEFORE_FIX if target.api is Api.V2 else "ORIGINAL = SOURCE",
        format_key=FORMAT_KEY,
        format=FORMAT,
        baseline=f'"{source}" if ORIGINAL == SOURCE else "before_fix"',
        unfinished=UNFINISHED,
        gpu=_GPU_BY_DETAILS if target.tensorflow >= _DEVICE_DETAILS_SINCE else _GPU_BY_DEVICES,
        xla=_XLA_LAST if has_xla else "",
        than="{}" if target.is_rewritten else "",
        than_value=than if target.is_rewritten else "",
    )
