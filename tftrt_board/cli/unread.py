"""Which of the files that were not read keep a gate shut."""

from __future__ import annotations

import argparse
import posixpath
import re
from typing import Iterator, Optional, Sequence

from tftrt_board.catalog import Catalog
from tftrt_board.model.errors import InputError, Notice
from tftrt_board.model.run import Role, RunKind
from tftrt_board.readers import events, files, sniff
from tftrt_board.readers.files import File
from tftrt_board.readers.recorded import is_recording

_NAMED_AS_MODEL = re.compile(r"(?i)(?<!\.xplane)\.(pb|pbtxt|meta|graphdef)$|tfevents[^/]*$")
_NAMED_AS_OTHER = re.compile(
    r"(?i)\.(txt|log|out|err|md|json|json\.gz|ya?ml|csv|html|png|jpe?g|py|sh|npy|npz|lock|pid|xplane\.pb"
    r"|h5|hdf5|keras|onnx|tflite|pt|index|data-\d+-of-\d+)$"
)
_SMALLEST_RECORDING = 200  # bytes


def possible_models(root: str, notices: Sequence[Notice], run_name: Optional[str] = None) -> Iterator[str]:
    """The paths that were not read, and are models or could hide one. With `run_name`, only that run's."""
    # All that is behind a loop of links has been read by its own name.
    paths = [each.path for each in notices if each.is_problem and each.message != files.LINK_LOOP]
    listed = {entry.name: entry for entry in files.walk(root) if isinstance(entry, File)}
    paths += [name for name, file in listed.items() if _is_stump_of_recording(file)]
    for path in paths:
        if (run_name is None or _is_of_run(path, run_name)) and _may_be_model(path, listed.get(path)):
            yield path


def _is_stump_of_recording(file: File) -> bool:
    """Cut this early, it gets no notice: it looks like a training job that has just begun."""
    is_named_so = "tfevents" in file.name and file.name.endswith(f".{events.PLUGIN_NAME}")
    return is_named_so and file.size < _SMALLEST_RECORDING


def _is_of_run(path: str, run_name: str) -> bool:
    return run_name.rstrip("/") in (path, posixpath.dirname(path) or ".")


def _may_be_model(path: str, file: Optional[File]) -> bool:
    if _NAMED_AS_MODEL.search(path):
        return True
    try:
        if file is not None:
            with sniff.open_head(file) as head:
                return events.is_event_file(head.data) or is_recording(head.data) or sniff.is_model(head)
    except (InputError, OSError):
        pass
    return not _NAMED_AS_OTHER.search(path)  # it cannot be opened, so there is only its name to go by


def flagged_paths(args: argparse.Namespace) -> Iterator[str]:
    """Those of --original, --log and --profile that did not give what their flag asks for."""
    for role, paths in ((Role.ORIGINAL, args.original), (Role.LOG, args.log), (Role.PROFILE, args.profile)):
        yield from (path for path in paths if not _was_read(path, role))


def _was_read(path: str, role: Role) -> bool:
    listing = Catalog({"": path}).listing()
    if role is Role.ORIGINAL:
        has_model = any(run.kind is RunKind.MODEL and run.counts for run in listing.runs)
        return has_model and not any(possible_models(path, listing.notices))
    roles = (Role.PROFILE, Role.ENGINE_LAYERS) if role is Role.PROFILE else (role,)
    return any(listing.sources.get(each) for each in roles)
