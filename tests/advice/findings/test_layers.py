"""Findings on an engine's layers. The exports are made up, except the public ones."""

import pytest

from tests.corpus import public
from tests.made_up_layer_exports import CONSOLE, FP32, engine_run, layer, layer_info, layer_times
from tftrt_board.advice.findings import layer_findings
from tftrt_board.catalog import load_run


def severities(run):
    return {finding.code: finding.severity for finding in layer_findings(run)}


def test_a_healthy_engine_has_no_finding():
    assert not severities(engine_run(layer_info([layer("a", TacticName="turing_h1688cudnn")])))


def test_each_problem_is_found_with_its_layers():
    layers = [
        layer("slow", TacticName="volta_hcudnn"),
        layer("wide", "gemm", words=FP32),
        layer("copy", "Reformat"),
    ]
    run = engine_run(layer_info(layers), layer_times({"slow": 5, "wide": 3, "copy": 2}))
    assert {finding.code: (finding.ops, finding.cost) for finding in layer_findings(run)} == {
        "no_tensor_cores": (["slow"], 0.5),
        "fp32_layers": (["wide"], 0.3),
        "heavy_reformatting": (["copy"], 0.2),
    }


def test_advice_to_use_fp16_names_the_tensorrt_that_has_the_flag():
    run = engine_run(layer_info([layer("slow", TacticName="volta_scudnn", words=FP32)]))
    (finding,) = layer_findings(run)
    assert "up to TensorRT 10 with trtexec --fp16" in finding.remedy


def test_a_names_only_export_gets_the_flag():
    findings = {finding.code: finding for finding in layer_findings(engine_run(CONSOLE))}
    assert "75%" in findings["opaque_foreign_node"].title
    assert "--profilingVerbosity=detailed" in findings["names_only_export"].snippet


@pytest.mark.parametrize(
    "folder, expected",
    [
        ("trex-mobilenet-qat", {"heavy_reformatting": "warning", "no_tensor_cores": "info"}),
        ("trex-tf-resnet-fp16", {"fp32_layers": "info"}),
        ("trex-names-only-trainstation", {"opaque_foreign_node": "info", "names_only_export": "info"}),
    ],
)
def test_findings_of_public_engines(folder, expected):
    assert severities(load_run(public(f"engine-json/{folder}")).run) == expected
