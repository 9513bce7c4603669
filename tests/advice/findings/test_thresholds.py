"""Findings on either side of their thresholds. The graphs and profiles are made up."""

import pytest

from tests.command import report
from tests.corpus import converted
from tests.made_up_graphs import chain, converted_chain, write
from tests.made_up_profiles import CASE, CONV, ENGINE_OP, PAD
from tools.made_up_profile import COMPUTE, GPU, copy, kernel, xplane

TENSOR_CORE_KERNEL = "ampere_fp16_s16816gemm_fp16_128x64"


def codes(*arguments):
    return [finding["code"] for finding in report(*arguments)["findings"]]


def profiled(folder, events):
    (folder / "made-up.xplane.pb").write_bytes(xplane({GPU: {COMPUTE: events}}))
    return codes(converted(CASE), "--profile", folder / "made-up.xplane.pb")


def in_engine(start, end):
    return kernel(TENSOR_CORE_KERNEL, ENGINE_OP, start, end - start)


def in_op(op, start, end):
    return kernel("plain", op, start, end - start)


# Each makes 100 microseconds, of which `us` are what the finding measures.
PROFILES = {
    "native_time": lambda us: [in_op(f"{PAD}:Pad", 0, us), in_engine(us, 100)],
    "copy_time": lambda us: [copy("H2D", 0, us), in_engine(us, 100)],
    "gpu_idle": lambda us: [in_engine(0, 10), in_engine(10 + us, 100)],
    "no_tensor_cores": lambda us: [in_engine(0, us), kernel("sgemm", ENGINE_OP, us, 100 - us)],
    "low_time_coverage": lambda us: [in_op(f"{CONV}:Conv2D", 0, us), in_op(f"{PAD}:Pad", us, 100)],
}


@pytest.mark.parametrize(
    "code, found_at, not_found_at",
    [
        ("native_time", 30, 29),
        ("copy_time", 20, 19),
        ("gpu_idle", 50, 49),
        ("no_tensor_cores", 9, 10),
        ("low_time_coverage", 49, 50),
    ],
)
def test_a_profiles_shares(tmp_path, code, found_at, not_found_at):
    assert code in profiled(tmp_path, PROFILES[code](found_at))
    assert code not in profiled(tmp_path, PROFILES[code](not_found_at))


@pytest.mark.parametrize("engines, is_found", [(3, False), (4, True)])
def test_four_engines_on_one_path_are_fragmented(tmp_path, engines, is_found):
    path = write(tmp_path / "graph.pb", converted_chain(*[3, "Unique"] * engines))
    assert ("fragmented" in codes(path)) == is_found


@pytest.mark.parametrize("growth, is_found", [(1.0, False), (1.04, False), (1.06, True)])
def test_a_file_that_grows_by_a_twentieth_is_accounted_for(tmp_path, growth, is_found):
    original, conversion = chain(9), converted_chain(3)
    for step, node in enumerate(original.node[1:4]):  # the ops that went into the engine
        original.node.add().CopyFrom(node)
        original.node[-1].name = f"part_0/Relu_{step}"
    for graph, size in ((original, 100_000), (conversion, int(100_000 * growth))):
        graph.node.add(name="weight", op="Const").attr["value"].tensor.tensor_content = bytes(size)
    paths = write(tmp_path / "converted.pb", conversion), write(tmp_path / "original.pb", original)
    assert ("file_growth" in codes(paths[0], "--original", paths[1])) == is_found
