"""TF-TRT's conversion and run-time log lines of every era, and TF_TRT_SHOW_DETAILED_REPORT's file."""

from __future__ import annotations

import re
from typing import Callable, Dict, List, Match, Optional, Pattern, Tuple

from tftrt_board.model.log import (
    ConversionLog,
    EngineCap,
    LoggedSegment,
    OpReport,
    Quote,
    Rejection,
    Replacement,
    RuntimeEvent,
)
from tftrt_board.readers.log_lines import Line, log_lines

# Every log that has something to tell holds one of these.
MARKERS = (
    "TensorRT",
    "TF-TRT",
    "TRTEngineOp",
    "my_trt_op",
    "libnvinfer",
    "native segment",
    "Engine buffer is full",
    "num_nodes(",
    "subgraph conversion error",
    "creation for segment",
    "|Reason|",
    "|reason|",
    "|REASON|",
)

_Handler = Callable[["_Process", Match[str], Quote], None]
_RULES: List[Tuple[str, Pattern[str], _Handler]] = []
_STATUS_CODE = re.compile(r"^(?:Unimplemented|Invalid argument|Internal|Out of range|Not found|[A-Z_]{6,}): ")
_WEAK_SIGNS = {"no_gpu", "layout_skipped", "linked_tensorrt", "loaded_tensorrt"}  # other logs have these too
_VERSION = r"\(?(\d+(?:(?:\.|, )\d+)+)"


def _rule(keyword: str, pattern: str) -> Callable[[_Handler], _Handler]:
    """The keyword is a cheap test that spares most lines the pattern."""

    def register(handler: _Handler) -> _Handler:
        _RULES.append((keyword, re.compile(pattern), handler))
        return handler

    return register


def read_logs(text: str, path: str) -> List[ConversionLog]:
    """One for each conversion in the text, or one for run-time lines alone."""
    processes: Dict[str, _Process] = {}
    for line in log_lines(text):
        if line.speaker not in processes:
            processes[line.speaker] = _Process(path)
        processes[line.speaker].feed(line)
    return [log for process in processes.values() for log in process.finish()]


class _Process:
    """The output of one process, which may convert several times."""

    def __init__(self, path: str) -> None:
        self.log = ConversionLog(path)
        self.logs = [self.log]
        self.is_segmented = False  # so the next opening line starts another conversion
        self.is_in_grappler = False
        self.reported_op: Optional[OpReport] = None
        self.report_kind: Optional[str] = None
        self.segment: Optional[LoggedSegment] = None
        self._function_logs: List[ConversionLog] = []

    def feed(self, line: Line) -> None:
        text = line.text
        if self.report_kind == "file" and self._read_report_row(line):
            return
        for keyword, pattern, handler in _RULES:
            if keyword in text and (match := pattern.search(text)):
                handler(self, match, Quote(self.log.path, line.number, text[match.start() :].strip()))
                return

    def _read_report_row(self, line: Line) -> bool:
        op_type, _, rest = line.text.strip('";,\t ').partition("|")
        message, _, count = rest.rpartition("|")
        if not count.strip().isdecimal():
            return False
        quote = Quote(self.log.path, line.number, line.text)
        self.log.op_report.append(OpReport(op_type.strip(), int(count[:12]), message.strip(), quote))
        return True

    def open_conversion(self, is_segmenter: bool = False) -> None:
        if self.is_segmented:
            self.log = ConversionLog(self.log.path, tensorflow_version=self.log.tensorflow_version)
            self.logs.append(self.log)
            if is_segmenter and self.is_in_grappler:
                self._function_logs.append(self.log)
            self.is_segmented, self.segment, self.report_kind = False, None, None

    def sign(self, name: str, quote: Quote) -> None:
        self.log.signs.setdefault(name, quote)

    def add_runtime(self, event: RuntimeEvent) -> None:
        makers = (log for log in reversed(self.logs) if event.engine in log.engine_names)
        next(makers, self.log).runtime.append(event)

    def finish(self) -> List[ConversionLog]:
        logs: List[ConversionLog] = []
        for log in self.logs:
            log.rejected = {**log.denylisted, **log.rejected}
            # Older versions run the segmenter on each function too, within the same Grappler run.
            is_function = any(log is other for other in self._function_logs) and not log.candidate_segments
            if is_function:
                log.rejected, log.segments, log.op_report = {}, [], []
            if logs and (
                is_function or not log.signs.keys() & {"converter_ran", "converter_made", "report_file"}
            ):
                logs[-1] = logs[-1].merged(log)
            else:
                logs.append(log)
        return [log for log in logs if log.runtime or log.counts or log.signs.keys() - _WEAK_SIGNS]


@_rule("[Op type: ", r"\[Op type: (\w+)\] (\S+)")
def _segment_node(process: _Process, match: Match[str], quote: Quote) -> None:
    if process.segment:
        process.segment.nodes[match[2]] = match[1]


@_rule("Not a TF-TRT", r"Not a TF-TRT candidate, \(Op type: (\w+)\), \(Op name: (\S+)\), \(Reason: (.*?)\)?$")
def _rejection(process: _Process, match: Match[str], quote: Quote) -> None:
    process.is_segmented |= match[2] in process.log.rejected  # the last conversion stopped partway
    process.open_conversion(is_segmenter=True)
    process.sign("converter_ran", quote)
    process.log.rejected[match[2]] = Rejection(match[1], match[3], quote)


@_rule(
    "listed as TF-TRT", r"(?:Deny|Black)listed as TF-TRT candidate, \(Op type: (\w+)\), \(Op name: (\S+)\)"
)
def _denylisted(process: _Process, match: Match[str], quote: Quote) -> None:
    process.open_conversion(is_segmenter=True)
    process.sign("converter_ran", quote)
    process.log.denylisted[match[2]] = Rejection(match[1], match[0].partition(",")[0], quote)


@_rule("Segment original size", r"Segment original size")
def _segment_opens(process: _Process, match: Match[str], quote: Quote) -> None:
    process.segment = None  # an emptied segment prints no block


@_rule("Nodes in segment", r"Nodes in segment \d+ with parent=(\S+):")
def _segment(process: _Process, match: Match[str], quote: Quote) -> None:
    process.segment = LoggedSegment(match[1], quote)
    process.log.segments.append(process.segment)


@_rule("nodes, dropping", r"Segment \d+ has only \d+ (?:effective )?nodes, dropping")
def _segment_dropped(process: _Process, match: Match[str], quote: Quote) -> None:
    if process.segment:
        process.segment.too_small = quote
    process.segment = None


@_rule(
    "different types", r"There are \d+ ops of \d+ different types in the graph that .*?TensorRT: ([\w, ]*)"
)
def _one_line_report(process: _Process, match: Match[str], quote: Quote) -> None:
    process.open_conversion(is_segmenter=True)
    process.sign("converter_ran", quote)
    process.is_in_grappler = True
    process.log.op_report += [
        OpReport(op_type, None, None, quote) for op_type in re.findall(r"\w+", match[1])
    ]


@_rule("OP Report", r"TensorRT unsupported/(?:non-|un)converted OP Report")
def _report_opens(process: _Process, match: Match[str], quote: Quote) -> None:
    process.open_conversion()
    process.sign("converter_ran", quote)
    process.report_kind = "log"


@_rule(" -> ", r"- (\w+) -> (\d{1,12})x$")
def _report_op(process: _Process, match: Match[str], quote: Quote) -> None:
    if process.report_kind == "log":
        process.reported_op = OpReport(match[1], int(match[2]), None, quote)
        process.log.op_report.append(process.reported_op)


@_rule("[Count: ", r"- \[Count: (\d{1,12})x\] (.*)")
def _report_reason(process: _Process, match: Match[str], quote: Quote) -> None:
    rows, op = process.log.op_report, process.reported_op
    if process.report_kind == "log" and op and rows:
        if rows[-1] is op:  # its reasons stand in its place
            rows.pop()
        rows.append(OpReport(op.op_type, int(match[1]), match[2], quote))


@_rule("|", r"(?i)OP Name *\| *Reason *\| *Count")
def _report_file(process: _Process, match: Match[str], quote: Quote) -> None:
    process.open_conversion()
    process.sign("report_file", quote)
    process.report_kind = "file"


@_rule(
    "A total of",
    r"A total of (\d{1,9}) segments with at least minimum_segment_size=(\d{1,9}).*? the (\d{1,9}) larg",
)
def _cap_cut(process: _Process, match: Match[str], quote: Quote) -> None:
    process.log.cap = EngineCap(int(match[3]), int(match[1]), int(match[2]), quote)


@_rule(
    "has no effect",
    r"The env.*?ALLOWED_ENGINES=(\d{1,10}) has no effect .*? only (\d{1,9}) .*?size=(\d{1,9})",
)
def _cap_spare(process: _Process, match: Match[str], quote: Quote) -> None:
    process.log.cap = EngineCap(int(match[1]), int(match[2]), int(match[3]), quote)


@_rule("did not limit", r"The environment variable TF_TRT_MAX_ALLOWED_ENGINES is <= 0")
def _cap_lifted(process: _Process, match: Match[str], quote: Quote) -> None:
    process.log.cap = EngineCap(None, None, None, quote)


@_rule("candidate segments", r"Number of TensorRT candidate segments: (\d{1,9})")
def _candidates(process: _Process, match: Match[str], quote: Quote) -> None:
    if process.log.candidate_segments is not None:
        process.open_conversion()
    process.log.signs["converter_ran"] = quote
    process.log.candidate_segments = int(match[1])
    process.is_segmented, process.report_kind = True, None


def _replacement(process: _Process, match: Match[str], quote: Quote) -> None:
    found = match.groupdict()
    failure = (
        None if found.get("failure") is None else _STATUS_CODE.sub("", found["failure"]) or "no reason given"
    )
    segment, log = int(found["segment"]), process.log
    if log.candidate_segments is None and any(each.segment == segment for each in log.replacements):
        process.open_conversion()  # before 1.13 nothing else shows where a conversion starts
    process.sign("converter_ran", quote)
    process.is_segmented = True
    nodes = int(found["nodes"]) if found.get("nodes") else None
    process.log.replacements.append(Replacement(found.get("engine"), segment, nodes, failure, quote))


_SEGMENT, _NODES, _NAME = r"(?P<segment>\d{1,9})", r"(?P<nodes>\d{1,9})", r"(?P<engine>[\w./-]*\w)"
_OUTCOME = r"(?:succeeded|failed: (?P<failure>.*?)(?:\. (?:Skipping|Fallback to TF)\.*)?$)"
for _keyword, _pattern in (
    ("Replaced segment", rf"Replaced segment {_SEGMENT} consisting of {_NODES} nodes by {_NAME}"),
    (
        "Cannot replace",
        rf"Cannot replace segment {_SEGMENT} consisting of {_NODES} nodes by {_NAME}"
        r" ?(?:reason: )?(?P<failure>.*?) ?(?:\(keeping original segment\)\.?)?$",
    ),
    (
        "added for segment",
        rf"TensorRT node {_NAME} added for segment {_SEGMENT} consisting of {_NODES} nodes {_OUTCOME}",
    ),
    (
        "creation for segment",
        rf"Engine (?:{_NAME} )?creation for segment {_SEGMENT}, composed of {_NODES} nodes {_OUTCOME}",
    ),
    ("engine info", rf"Failed to get engine info for segment {_SEGMENT}: (?P<failure>.*)"),
    (
        "subgraph conversion",
        rf'subgraph conversion error for subgraph_index:{_SEGMENT} due to: "(?P<failure>.*)" SKIPPING\.*\( ?{_NODES}',
    ),
):
    _rule(_keyword, _pattern)(_replacement)


def _runtime_rule(keyword: str, kind: str, pattern: str, detail: str) -> None:
    def handle(process: _Process, match: Match[str], quote: Quote) -> None:
        found = {key: value or "" for key, value in match.groupdict().items()}
        engine = found.get("engine", "").rpartition("/")[2] or None
        batch = int(found["batch"][:12]) if found.get("batch") else None
        process.add_runtime(RuntimeEvent(kind, engine, detail.format(**found), quote, batch))

    _rule(keyword, pattern)(handle)


_NATIVE = rf"(?:Running|[Rr]etrying with) native segment for ?{_NAME}"
for _arguments in (
    (
        "buffer is full",
        "batch_exceeded",
        r"Engine buffer is full\. buffer limit=\d+, current entries=(?P<held>[\d,]*?),? ?requested batch=(?P<batch>\d+)",
        "a batch of {batch} arrived, and the engine was built for {held}",
    ),
    (
        "Engine retrieval",
        "fallback",
        rf"Engine retrieval for (?P<what>batch size (?P<batch>\d+)|input shapes: .*?) failed\. {_NATIVE}",
        "no engine could serve {what}",
    ),
    (
        "engine batch",
        "fallback",
        rf"Failed to get engine batch, running native segment for {_NAME}",
        "no engine fits the batch",
    ),
    (
        "will be used instead",
        "fallback",
        rf"Engine creation for {_NAME} failed\. The native segment will be used instead\. Reason: (?P<why>.*)",
        "building the engine failed: {why}",
    ),
    (
        "creation for batch",
        "fallback",
        r"Engine creation for batch size (?P<batch>\d+) failed ?(?P<why>.*)",
        "building the engine for a batch of {batch} failed: {why}",
    ),
    (
        "Found no engine",
        "fallback",
        r"Found no engine in cache matching input shapes",
        "no built engine fits the input, and allow_build_at_runtime is False",
    ),
    (
        "verifying input",
        "fallback",
        rf"{_NATIVE} due to failure in verifying input shapes: (?P<why>.*)",
        "the input shapes do not fit: {why}",
    ),
    (
        "to execute engine",
        "fallback",
        rf"Failed to execute engine[,:] ?(?P<why>.*?) ?{_NATIVE}",
        "running the engine failed {why}",
    ),
    ("Executing native", "fallback", rf"Executing native segment: {_NAME}", "TensorFlow ran the segment"),
    (
        "Building a new",
        "build",
        rf"Building a new TensorRT engine for {_NAME} (?:with )?(?P<what>batch size \d+|input shapes: .*)",
        "{what}",
    ),
    ("TF-TRT cache", "not_built", rf"Could not find {_NAME} in TF-TRT cache", "not built before saving"),
    ("Calibration failed", "calibration_failed", r"Calibration failed: (?P<why>.*)", "{why}"),
):
    _runtime_rule(*_arguments)


@_rule("TensorRT version: ", rf"(Linked|Loaded) TensorRT version: {_VERSION}")
def _tensorrt_version(process: _Process, match: Match[str], quote: Quote) -> None:
    is_converter = "(" in match[0]  # Python prints a tuple for each new converter; C++ prints dots later
    if is_converter and match[1] == "Linked":
        process.is_segmented |= "converter_made" in process.log.signs
        process.open_conversion()
        process.sign("converter_made", quote)
    version = match[2].replace(", ", ".")
    setattr(process.log, f"{match[1].lower()}_tensorrt", version)
    process.sign("tensorrt_missing" if version == "0.0.0" else f"{match[1].lower()}_tensorrt", quote)


@_rule("Compiled against", rf"TensorRT mismatch\. Compiled against version {_VERSION}, but loaded {_VERSION}")
@_rule("but linked", rf"Loaded TensorRT {_VERSION} (?:but|and) linked TensorFlow against TensorRT {_VERSION}")
def _mismatch(process: _Process, match: Match[str], quote: Quote) -> None:
    process.open_conversion()
    linked, loaded = match.groups() if "Compiled" in match[0] else match.groups()[::-1]
    process.log.linked_tensorrt, process.log.loaded_tensorrt = linked, loaded
    process.sign("tensorrt_missing" if "0.0.0" in (linked, loaded) else "version_mismatch", quote)


def _sign_rule(keyword: str, name: str, pattern: str, opens: bool) -> None:
    def handle(process: _Process, match: Match[str], quote: Quote) -> None:
        if opens:
            process.open_conversion()
        process.sign(name, quote)

    _rule(keyword, pattern)(handle)


_sign_rule("Could not find TensorRT", "tensorrt_missing", r"Could not find TensorRT$", opens=True)
_sign_rule("libnvinfer", "tensorrt_missing", r"Could not load dynamic library 'libnvinfer", opens=True)
_sign_rule(
    "libnvinfer", "tensorrt_missing", r"libnvinfer\w*\.so[.\d]*: cannot open shared object file", opens=True
)
_sign_rule(
    "built with TensorRT", "tensorrt_missing", r"(?i)Tensorflow has not been built with TensorRT", opens=True
)
_sign_rule(
    "plan file is not", "version_mismatch", r"The engine plan file is not compatible with this version", False
)
_sign_rule("Version tag", "version_mismatch", r"Version tag does not match", opens=False)
_sign_rule(
    "Incompatible TensorRT", "version_mismatch", r"Incompatible TensorRT (?:major )?version", opens=False
)
_sign_rule(
    "Calibration with FP32", "converter_ran", r"Calibration with FP32 or FP16 is not implemented", opens=True
)
_sign_rule("any TF GPUs", "no_gpu", r"Could not find any TF GPUs", opens=False)
_sign_rule("did nothing", "layout_skipped", r"layout: layout did nothing", opens=False)
_sign_rule(
    "missing QDQ", "int8_downgraded", r"Set engine precision to FP16 due to missing QDQ OP", opens=False
)


@_rule("grappler item", r"Optimization results for grappler item")
def _grappler_ends(process: _Process, match: Match[str], quote: Quote) -> None:
    process.is_in_grappler = False


@_rule("num_nodes(", r"num_nodes ?\((native_tf|tftrt_total|trt_total|trt_only)\): *(\d{1,9})")
def _script_count(process: _Process, match: Match[str], quote: Quote) -> None:
    process.log.counts["tftrt_total" if match[1] == "trt_total" else match[1]] = int(match[2])


@_rule("OPs Converted", r"% of OPs Converted: [\d.]+% \[(\d{1,9})/(\d{1,9})\]")
def _summary(process: _Process, match: Match[str], quote: Quote) -> None:
    process.sign("summary", quote)
    process.log.counts.update(converted=int(match[1]), total=int(match[2]))


@_rule("ersion", r"(?i)\b(?:tensorflow|tf)[ _]version(?: is)? *[:=]? *v?([12]\.\d+\.\d+)")
def _tensorflow_version(process: _Process, match: Match[str], quote: Quote) -> None:
    process.log.tensorflow_version = match[1]
