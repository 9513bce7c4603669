"""The share of the original's time that a conversion covers, for a made-up model and profile."""

from tests.command import run
from tests.made_up_graphs import converted_chain, graph_def, write
from tools.made_up_profile import COMPUTE, GPU, kernel, xplane


def test_ops_that_were_folded_away_are_covered_too(tmp_path):
    original = [
        ("x", "Placeholder", []),
        ("part_0/Relu_0", "Relu", ["x"]),
        ("folded", "Neg", ["part_0/Relu_0"]),
        ("part_1/Erf", "Erf", ["folded"]),
    ]
    kernels = [
        kernel("k", "part_0/Relu_0:Relu", 0, 50),
        kernel("k", "folded:Neg", 50, 25),
        kernel("k", "part_1/Erf:Erf", 75, 25),
    ]
    write(tmp_path / "original.pb", graph_def(original))
    write(tmp_path / "converted.pb", converted_chain(1, "Erf"))
    (tmp_path / "original.xplane.pb").write_bytes(xplane({GPU: {COMPUTE: kernels}}))
    text = " ".join(run("report", tmp_path).out.split())
    for part in ("covers 75%", "25% in ops that it folded away", "at most 4 times as fast"):
        assert part in text
