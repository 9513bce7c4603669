"""Ways to wrap a log, and the facts that must survive them."""

import functools
import textwrap


def in_columns(line, width):
    return [line[start : start + width] for start in range(0, len(line), width)]


WRAPS = {
    "terminal": in_columns,
    "forum": textwrap.wrap,
    "email": functools.partial(textwrap.wrap, break_long_words=False, break_on_hyphens=False),
}


def wrapped(text, wrap, width):
    return "\n".join(piece for line in text.split("\n") for piece in WRAPS[wrap](line, width) or [""])


def letters(text):
    """In a log of a few lines, nothing tells whether a break in free text stood for a space."""
    return text and "".join(text.split())


def facts_of(log):
    return {
        "rejected": {name: each.message for name, each in log.rejected.items()},
        "segments": [(each.root, each.nodes) for each in log.segments],
        "report": [row[:3] for row in log.op_report],
        "engines": [each[:4] for each in log.replacements],
        "counts": (log.counts, log.cap and log.cap[:3], log.candidate_segments),
        "events": [(each.kind, each.engine, letters(each.detail), each.batch) for each in log.runtime],
        "errors": [letters(each.tensorrt_error.text) for each in log.runtime if each.tensorrt_error],
        "failure": log.failure and letters(log.failure.error),
    }
