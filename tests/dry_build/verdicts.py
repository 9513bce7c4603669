"""What a dry build can say of an engine, and a child process that turns each way of ending into that."""

import json
import os
import re
import signal
import sys
import tempfile
from typing import NamedTuple, Optional

OK, FAILS, CRASHES, DIFFERS, UNCHECKED = "ok", "fails", "crashes", "differs", "unchecked"
_LONGEST_DETAIL = 400


class Verdict(NamedTuple):
    word: str
    detail: str
    engine: Optional[str] = None  # None if it is about the whole model


class Fails(Exception):
    """A real build would fail."""


class Differs(Exception):
    """The engine would not give TensorFlow's results."""


class Unchecked(Exception):
    """A dry build cannot tell."""


def require(condition, rule):
    if not condition:
        raise Fails(rule)


def isolated(seconds, job, *arguments):
    """The verdicts that `job` returns. It runs in a child process, so a crash or a hang is a verdict too."""
    with tempfile.TemporaryFile("w+") as answer, tempfile.TemporaryFile("w+", errors="replace") as log:
        child = os.fork()
        if child == 0:
            os.dup2(log.fileno(), sys.stderr.fileno())
            signal.alarm(seconds)
            _answer_and_exit(answer, job, arguments)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        answer.seek(0)
        log.seek(0)
        if status == 0:
            return [Verdict(*each) for each in json.load(answer)]
        if status in (-signal.SIGABRT, -signal.SIGSEGV):
            failed_check = re.search(r" F \S*/(\S+\] .*)", log.read())
            return [Verdict(CRASHES, failed_check[1] if failed_check else signal.strsignal(-status))]
        return [
            Verdict(UNCHECKED, f"it took over {seconds} s" if status == -signal.SIGALRM else "it was killed")
        ]


def _answer_and_exit(answer, job, arguments):
    def finish(verdicts):
        print(json.dumps(verdicts), file=answer, flush=True)
        os._exit(0)

    def stop(kind, error, _):
        word = {Fails: FAILS, Differs: DIFFERS, Unchecked: UNCHECKED}.get(kind)
        detail = str(error) if word else f"{kind.__name__}: {error}"
        finish([Verdict(word or UNCHECKED, " ".join(detail.split())[:_LONGEST_DETAIL])])

    sys.excepthook = stop  # the stand-in calls it, since an exception cannot cross C++
    try:
        finish(job(*arguments))
    except BaseException:
        stop(*sys.exc_info())
