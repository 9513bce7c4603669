"""Made-up names and log lines that would break out of their place in Markdown."""

from tests.command import run
from tests.made_up_graphs import converted_chain, write


def test_a_quoted_line_is_fenced_by_more_backticks_than_it_has(tmp_path):
    line = "Engine creation for TRTEngineOp_0 failed. The native segment will be used instead. Reason: ````"
    (tmp_path / "run.log").write_text(line)
    lines = run("report", tmp_path / "run.log", "--markdown").out.splitlines()
    (quoted,) = [index for index, each in enumerate(lines) if each.endswith(f":1: {line}")]
    assert lines[quoted - 1] == lines[quoted + 1]
    assert lines[quoted - 1].startswith("`````")


def test_a_line_end_in_a_name_starts_no_new_paragraph(tmp_path):
    path = write(tmp_path / "graph.pb", converted_chain(3, "First\n\nSecond"))
    markdown = run("report", path, "--markdown").out
    assert "First Second" in markdown
    assert "First\n" not in markdown
