"""A run: all the evidence about one conversion, and the shapes of what is concluded from it."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import Dict, FrozenSet, List, Literal, Mapping, NamedTuple, Optional, Sequence, Tuple

from tftrt_board.model.credentials import masked
from tftrt_board.model.engine_layers import EngineExport, SerializedEngines
from tftrt_board.model.gpu_result import GpuResult
from tftrt_board.model.graph import Dims, Engine, Graph
from tftrt_board.model.log import ConversionLog, Quote
from tftrt_board.model.profile import Profile
from tftrt_board.model.release import Release
from tftrt_board.model.settings import Change, Settings
from tftrt_board.model.stored import StoredModel

Evidence = Literal["log", "graph", "inferred", "profile", "layers", "result"]
Severity = Literal["error", "warning", "info"]


class Measurement(NamedTuple):
    label: str
    first_ms: float
    median_ms: float  # of the warm calls
    calls: int


class AppliedRewrite(NamedTuple):
    rule: str
    count_of_sites: int
    ops: Sequence[str]  # the portable names of the ops that the rule made


class FixRecord(NamedTuple):
    """What `fix` did to a model before this conversion, and what it saw when it ran the model."""

    rewrites: Sequence[AppliedRewrite]  # none, if it left the model unchanged
    inputs: str  # "random" or "examples"
    largest_values: Mapping[str, float]  # of the tensors beyond FP16's range, by portable name
    shapes: Sequence[Mapping[str, Dims]] = ()  # of calls that the model was seen to take, by key


@dataclass
class Recording:
    """What a recorder stores. The models are absent when the conversion failed."""

    converted: Optional[StoredModel] = None
    original: Optional[StoredModel] = None
    log_text: Optional[str] = None
    result_text: Optional[str] = None  # the JSON that a plan's script saved
    settings: Settings = field(default_factory=Settings)
    measurements: List[Measurement] = field(default_factory=list)
    preview: bool = False  # converted without a GPU
    error: Optional[str] = None
    note: Optional[str] = None  # shown beside the verdict
    fix: Optional[FixRecord] = None
    has_nms_plugin: Optional[bool] = None  # by TensorRT's registry, if the recorder asked it


class Version(NamedTuple):
    major: int
    minor: int
    estimated: bool
    span: Optional[Tuple[Release, Release]] = None  # the first and the last that a log's wording allows

    @property
    def oldest(self) -> Release:
        """The oldest release that this version can be."""
        return self.span[0] if self.span else (self.major, self.minor)

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


class Role(str, Enum):
    """What a file is to the run that it is paired with. The values are public, as query keys too."""

    ORIGINAL = "original"
    LOG = "log"
    PROFILE = "profile"
    ENGINE_LAYERS = "engine_layers"

    @property
    def noun(self) -> str:
        return self.value.replace("_", " ")


class Pairing(NamedTuple):
    role: Role
    source: str
    doubt: Optional[str] = None  # why a file that the viewer chose does not seem to belong


class RunKind(str, Enum):
    """What a run is about. The values are public."""

    MODEL = "model"  # a TensorFlow model. Only this kind has counts, reasons and what-ifs
    ENGINE = "engine"  # a TensorRT engine by itself, with its layers as the graph
    FAILED = "failed"  # a conversion that gave no model
    LOG = "log"
    PROFILE = "profile"


@dataclass
class Run:
    name: str
    graph: Optional[Graph] = None  # None for a log or a profile that stands alone
    model: Optional[StoredModel] = None  # None when `graph` shows a TensorRT engine's layers
    is_converted: bool = False  # the graph has engines, or else the converter's traces
    signature: Optional[str] = None
    signatures: List[str] = field(default_factory=list)  # all that could be chosen
    original: Optional[Graph] = None
    original_model: Optional[StoredModel] = None
    tensorflow: Optional[Version] = None
    asked_tensorflow: Optional[Release] = None  # the release that the user will convert with
    log: Optional[ConversionLog] = None
    profile: Optional[Profile] = None
    original_profile: Optional[Profile] = None
    engine_exports: List[EngineExport] = field(default_factory=list)
    serialized_engines: Optional[SerializedEngines] = None  # give the layers where no export does
    input_shapes: Dict[str, Dims] = field(default_factory=dict)  # given by the user, by `Op.id`
    pairings: List[Pairing] = field(default_factory=list)
    recording: Recording = field(default_factory=Recording)  # empty unless the run was recorded
    predicted: bool = False  # `graph` is a what-if's result
    title: str = ""  # what is shown for `name`, which is "." at the root of the logdir

    def __post_init__(self) -> None:
        self.title = self.title or self.name

    @property
    def error(self) -> Optional[str]:
        """What ended the conversion, as it was recorded or as the log has it."""
        failure = self.log.failure if self.log else None
        return masked(self.recording.error or "") or (failure.error if failure else None)

    @property
    def result(self) -> Optional[GpuResult]:
        return self.log.result if self.log else None

    @property
    def note(self) -> Optional[str]:
        """A remark to show beside the verdict, such as that its figures are made up."""
        notes = (self.recording.note, self.result.note if self.result else None)
        return " ".join(dict.fromkeys(filter(None, notes))) or None

    @property
    def is_rewritten(self) -> bool:
        """By `fix`."""
        return bool(self.recording.fix and self.recording.fix.rewrites)

    @property
    def is_conversion(self) -> bool:
        """One that made no engine may be known only by its original."""
        return self.is_converted or self.original is not None

    @property
    def engines(self) -> List[Engine]:
        return list(self.graph.engines.values()) if self.graph else []

    @property
    def has_serialized_engines(self) -> bool:
        """Whether the bytes of a built engine are within reach. They are not read to find out."""
        is_within_reach = self.serialized_engines is not None and not self.predicted
        return is_within_reach and any(engine.built for engine in self.engines)

    @property
    def kind(self) -> RunKind:
        if self.graph is not None:
            return RunKind.ENGINE if self.model is None else RunKind.MODEL
        if self.error:
            return RunKind.FAILED
        return RunKind.PROFILE if self.log is None and self.profile is not None else RunKind.LOG


class Reason(NamedTuple):
    """Why an op stayed native."""

    code: str
    evidence: Evidence
    explanation: str  # a plain sentence about this op
    converter_message: Optional[str] = None
    quote: Optional[Quote] = None
    rewrite: Optional[str] = None  # the rule by which `fix` is predicted to replace the op


FINDING_CODES = """
    no_engines tensorrt_missing conversion_failed version_mismatch implicit_batch engine_cap no_layout_pass
    control_flow blocking_ops fragmented engines_in_loop host_copies not_prebuilt never_runs int8_uncalibrated
    fp32_only cache_too_small batch_exceeded runtime_fallback file_growth low_coverage logged_error
    fp16_overflow build_fails wrong_result writes_variables not_checked not_faster
    out_of_memory graph_too_large server_mismatch
    build_in_profile native_time copy_time gpu_idle no_tensor_cores time_not_attributed gpu_not_traced
    low_time_coverage heavy_reformatting fp32_layers opaque_foreign_node names_only_export
""".split()  # noqa: SIM905


class Need(NamedTuple):
    """What the next conversion must do to end a finding. The run's plan takes it up as a step.

    The plan's script always builds the engines before it saves, so that needs no setting. A
    `minimum_segment_size` is the least that the plan may choose; other settings are taken as they are.
    """

    step: str  # one imperative sentence
    why: str  # one sentence about this run
    settings: Settings = Settings()
    assume_supported: FrozenSet[str] = frozenset()  # op types that the step is predicted to make convertible
    batch: int = 0  # the least that the script must build for


class Finding(NamedTuple):
    code: str
    severity: Severity
    title: str  # one line, for under the verdict
    message: str
    remedy: str
    evidence: Evidence
    snippet: Optional[str] = None  # code or a command to paste
    ops: Sequence[str] = ()  # `Op.id`s
    engines: Sequence[str] = ()  # `Engine.name`s
    quotes: Sequence[Quote] = ()
    cost: float = 0.0  # the share of the model that it affects, from 0 to 1, for ranking
    change: Optional[Change] = None  # the what-if that the remedy quotes
    need: Optional[Need] = None
