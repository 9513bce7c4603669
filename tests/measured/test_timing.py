import shutil

import pytest

from tests.corpus import ROOT, converted, corpus
from tests.made_up_profiles import CASE, CONV, ENGINE, ENGINE_OP, PAD, profile, read, run_metadata
from tftrt_board.advice.findings import timing_findings
from tftrt_board.catalog import load_run
from tftrt_board.graph.flatten import flatten
from tftrt_board.measured.tensor_cores import uses_tensor_cores
from tftrt_board.measured.timing import measure
from tftrt_board.model.run import Run
from tftrt_board.readers.models import read_model
from tftrt_board.views.panels.timing import timing_lines, timing_totals, timing_view
from tools.made_up_profile import Event, copy, kernel

TENSOR_CORE_KERNEL = "trt_volta_h884cudnn_256x64_ldg8_relu_exp_small_nhwc_tn_v1"


@pytest.fixture(scope="module")
def graph():
    return flatten(read_model(converted(CASE))).graph


def measured(graph, found, role="profile"):
    run = Run("made-up", graph, **{role: found})
    timing = measure(run)
    return timing, {finding.code: finding for finding in timing_findings(run, timing)}


def parts(timing):
    return {part["key"]: part["us"] for part in timing_view(timing)["timing"]["parts"]}


def test_a_healthy_profile_is_split_and_raises_no_alarm(graph):
    gpu = [
        copy("H2D", 0, 5),
        kernel(TENSOR_CORE_KERNEL, ENGINE_OP, 5, 80),
        kernel("EigenMetaKernel", f"PartitionedCall/{PAD}:Pad", 85, 15),
        kernel("other", None, 100, 5),
    ]
    timing, findings = measured(graph, profile(gpu, [Event(ENGINE_OP, 0, 400)]))
    assert parts(timing) == {"engines": 80, "native": 15, "copies": 5, "unattributed": 5}
    assert (timing.op_us, timing.engine_us[ENGINE]) == ({PAD: 15}, 80)
    assert timing.tensor_core_share == 0.8
    assert timing.share_of(ops=[PAD]) == 15 / 105
    assert not findings


def test_slow_native_ops_copies_idling_and_plain_kernels_are_found(graph):
    gpu = [copy("D2H", 0, 30), kernel("sgemm", ENGINE_OP, 30, 10), kernel("k", f"{PAD}:Pad", 900, 60)]
    _, findings = measured(graph, profile(gpu))
    assert set(findings) == {"native_time", "copy_time", "gpu_idle", "no_tensor_cores"}
    assert (findings["native_time"].ops, findings["native_time"].cost) == ([PAD], 0.6)


def test_fallback_and_builds_go_to_the_enclosing_engine(graph):
    host = [
        Event(ENGINE_OP, 0, 5000),
        Event("TRTEngineOp::ComputeAsync", 1, 4990),
        Event("TRTEngineOp::BuildEngine", 2, 4000),
        Event("TRTEngineOp::ExecuteNativeSegment", 4100, 50),
    ]
    timing, findings = measured(graph, profile([kernel("k", f"{CONV}:Conv2D", 4200, 30)], host))
    assert parts(timing) == {"fallback": 30}
    assert (findings["runtime_fallback"].engines, findings["runtime_fallback"].evidence) == (
        [ENGINE],
        "profile",
    )
    assert findings["build_in_profile"].title == "1 engine build took 4.00 ms during the profile"


def test_events_that_name_no_engine_ask_for_the_tracer_level(graph):
    host = [Event("TRTEngineOp::BuildEngine", 2, 4000), Event("TRTEngineOp::ExecuteNativeSegment", 4100, 50)]
    _, findings = measured(graph, profile([kernel("k", f"{CONV}:Conv2D", 4200, 30)], host))
    fallback, build = findings["runtime_fallback"].remedy, findings["build_in_profile"].remedy
    assert "host_tracer_level=3" in fallback and "only the last is kept" in fallback
    assert "host_tracer_level=3" in build and "trt_engine_op=1" in build and "dynamic" not in build


def test_fallback_without_its_span_is_marked_as_inferred(graph):
    _, findings = measured(graph, profile([kernel("k", f"{CONV}:Conv2D", 5, 30)], [Event(ENGINE_OP, 0, 5)]))
    assert findings["runtime_fallback"].evidence == "inferred"


def test_calibration_is_named_as_such(graph):
    spans = [Event("TRTEngineOp::ExecuteCalibration", 1, 8), Event("TRTEngineOp::ExecuteNativeSegment", 2, 5)]
    timing, findings = measured(graph, profile(host=[Event(ENGINE_OP, 0, 10), *spans]))
    assert [event.kind for event in timing.engine_events] == ["calibration"]
    assert "INT8 calibration" in findings["runtime_fallback"].message
    assert "gpu_not_traced" in findings


def test_an_engine_whose_kernels_have_no_op_is_not_attributed(graph):
    devices = {
        "/job:localhost/replica:0/task:0/device:GPU:0": [(f"import/{ENGINE}", "x = TRTEngineOp(y)", 0, 700)],
        "/device:GPU:0/stream:all": [(TENSOR_CORE_KERNEL, "", 10, 90)],
    }
    timing, findings = measured(graph, read(run_metadata(devices)))
    assert timing.engine_us[ENGINE] is None
    assert parts(timing) == {"unattributed": 90}
    assert findings["time_not_attributed"].engines == [ENGINE]
    assert f"not attributed  import/{ENGINE} (TRTEngineOp)" in timing_lines(timing)


@pytest.mark.parametrize("role", ["profile", "original_profile"])
def test_the_originals_profile_bounds_the_gain(graph, role):
    found = profile([kernel("k", f"{CONV}:Conv2D", 0, 20), kernel("k", f"{PAD}:Pad", 20, 80)])
    timing, findings = measured(graph, found, role)
    assert (timing.coverage.share, timing.coverage.max_speedup) == (0.2, 1.25)
    assert set(findings) == {"low_time_coverage"}


def test_mobilenets_real_profile_is_covered_and_is_called_cpu_time():
    analysis = load_run(corpus("tf2.13-mobilenet"))
    assert timing_totals(analysis.run) == {"kernel_us": 0, "copy_us": 0, "cpu_us": 16660.531}
    assert (analysis.timing.calls, analysis.timing.coverage.share) == (3, 1)
    assert any("100% of the original model's CPU time" in line for line in timing_lines(analysis.timing))


def test_ops_in_a_real_loop_and_branch_are_found_in_the_graph():
    timing = load_run(corpus("profiles/loop")).timing
    assert timing.calls == 3
    assert {"inner", "first", "yes"} <= {op.rpartition("/")[2] for op in timing.op_us}


def test_real_run_metadata_in_events_goes_to_the_graph_beside_it(tmp_path):
    shutil.copy(next(corpus("profiles/session").glob("events.*")), tmp_path)
    timing = load_run(tmp_path).timing
    assert timing.calls == 2
    assert {"mm", "act"} <= set(timing.op_us)


def test_the_illustration_is_labelled_and_has_every_engines_layers_and_time():
    analysis = load_run(ROOT / "demo_logs" / "illustration")
    assert analysis.run.recording.note.startswith("Made-up")
    assert len(analysis.run.engine_exports) == 5
    assert all(analysis.timing.engine_us.values())


@pytest.mark.parametrize(
    "name, expected",
    [
        (TENSOR_CORE_KERNEL, True),
        ("turing_fp32_i8816cudnn_int8_128x128_ldg16", True),
        ("ampere_fp16_s16816gemm_fp16_128x64", True),
        ("sm80_xmma_fprop_implicit_gemm_f32f32_tf32f32_f32_tensor16x8x8", True),
        ("sm80_xmma_fprop_implicit_gemm_f32f32_f32f32_f32_g1_ffma", False),
        ("sm50_xmma_pooling_fw_4d", False),
        ("ampere_scudnn_128x64_relu", False),
        ("__myl_MulSum_0xd884c1688f", None),
        (None, None),
    ],
)
def test_tensor_cores_by_name(name, expected):
    assert uses_tensor_cores(name) is expected
