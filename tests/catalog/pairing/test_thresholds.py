"""How well a file must fit a model to be paired with it. The graphs, logs and profiles are made up."""

import pytest

from tests.command import run_json
from tests.made_up_graphs import converted_chain, graph_def, write
from tools.made_up_profile import COMPUTE, GPU, kernel, xplane


def paired_with(folder, conversion):
    write(folder / "converted.pb", conversion)
    runs = {run["name"]: run for run in run_json("report", folder)["runs"]}
    return [pairing["source"] for pairing in runs["converted.pb"]["pairings"]]


@pytest.mark.parametrize("shared, sources", [(5, []), (6, ["original.pb"])])
def test_an_original_has_most_of_the_conversions_names(tmp_path, shared, sources):
    names = [f"{'part_0' if number < shared else 'other'}/Relu_{number}" for number in range(10)]
    relus = [(name, "Relu", [before]) for name, before in zip(names, ["x", *names])]
    write(tmp_path / "original.pb", graph_def([("x", "Placeholder", []), *relus]))
    assert paired_with(tmp_path, converted_chain(10)) == sources


@pytest.mark.parametrize(
    "logged_sizes, sources",
    [
        pytest.param([20, 30], ["convert.log"], id="the same engines"),
        pytest.param([22, 27], ["convert.log"], id="sizes that are close"),
        pytest.param([30, 20], [], id="other sizes"),
        pytest.param([20], [], id="fewer engines"),
    ],
)
def test_a_log_has_as_many_engines_of_about_the_same_sizes(tmp_path, logged_sizes, sources):
    lines = [f"Number of TensorRT candidate segments: {len(logged_sizes)}"]
    for index, size in enumerate(logged_sizes):
        lines.append(f"Replaced segment {index} consisting of {size} nodes by TRTEngineOp_{index}.")
    (tmp_path / "convert.log").write_text("\n".join(lines))
    assert paired_with(tmp_path, converted_chain(20, 30)) == sources


def test_of_two_profiles_the_newer_is_paired(tmp_path):
    profile = xplane({GPU: {COMPUTE: [kernel("k", "TRTEngineOp_0:TRTEngineOp", 0, 10)]}})
    older, newer = (f"plugins/profile/2024_01_0{day}_12_00_00/host.xplane.pb" for day in (1, 2))
    for name in (older, newer):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(profile)
    (source,) = paired_with(tmp_path, converted_chain(3))
    assert "2024_01_02" in source
