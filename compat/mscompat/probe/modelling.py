"""How the reference is told what to model, and how it says that it cannot."""

from __future__ import annotations

import dis
import importlib
import os
import site
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from types import FrameType, TracebackType

from mscompat.protocol.events import emit, printable

# On the path, this folder provides `mindspore`.
REFERENCE = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "reference")
RELEASE_VARIABLE = "MSCOMPAT_REFERENCE"
FLIPPED_VARIABLE = "MSCOMPAT_REFERENCE_FLIPPED"  # "change=release ...": take each as that release has it
REPORT_VARIABLE = "MSCOMPAT_REFERENCE_REPORT"


def load_all() -> None:
    """On the reference, load what it would load on first use, so that each fork need not."""
    if RELEASE_VARIABLE in os.environ:
        for name in ("dataset.mind_dataset", "dataset.vision", "mindrecord", "nn", "train"):
            importlib.import_module(f"mindspore.{name}")
        importlib.import_module("mscompat.changes").catalogue()


def report_not_modelled(reason: str) -> None:
    """Works from any process of a case, data workers included."""
    asker: FrameType | None = sys._getframe(1)
    while asker and asker.f_code.co_filename.startswith(REFERENCE + os.sep):
        asker = asker.f_back
    if asker and asker.f_globals.get("__name__") == "_pytest.compat":
        raise AttributeError(reason)  # pytest tries its own attributes on all that a test file imports
    if REPORT_VARIABLE in os.environ:
        emit(os.environ[REPORT_VARIABLE], not_modelled=printable(reason))


def disown_accident(error: BaseException) -> None:
    """On the reference, an error stands for MindSpore's only if it was raised on purpose.

    Even then only its type does, so an assertion that fails on its message shows nothing.
    """
    if REPORT_VARIABLE not in os.environ or not isinstance(error, Exception):
        return
    if isinstance(error, ModuleNotFoundError) and error.name and error.name.split(".")[0] != "mindspore":
        report_not_modelled(f"the reference's environment lacks {error.name}; `--with` installs a package")
        return
    if isinstance(error, AssertionError) and any(map(_may_be_ours, _errors_in_view(error))):
        report_not_modelled("the reference does not model the wording of errors, which the program checks")
        return
    libraries = (sysconfig.get_path("stdlib"), *site.getsitepackages(), "<")
    ours: TracebackType | None = None  # our last step, unless the user's code has run since
    step = error.__traceback__
    while step:
        path = step.tb_frame.f_code.co_filename
        if path.startswith(REFERENCE + os.sep):
            ours = step
        elif not path.startswith(libraries):
            ours = None
        step = step.tb_next
    if ours and dis.opname[ours.tb_frame.f_code.co_code[ours.tb_lasti]] != "RAISE_VARARGS":
        place = f"{ours.tb_frame.f_globals['__name__']}.{ours.tb_frame.f_code.co_name}"
        report_not_modelled(f"the reference does not model this use of {place} ({error!r:.200})")


def _errors_in_view(failure: AssertionError) -> Iterator[object]:
    """What a failed assertion may be about: the error being handled, and those that its function caught."""
    yield failure.__context__
    for frame, _ in traceback.walk_tb(failure.__traceback__):
        if frame.f_globals.get("__name__", "").partition(".")[0] not in ("_pytest", "pluggy", "mscompat"):
            for value in frame.f_locals.values():
                if type(value).__name__ == "ExceptionInfo":  # of `pytest.raises`
                    yield from vars(value).get("_excinfo") or ()
                elif type(value).__name__ == "_AssertRaisesContext":  # of unittest
                    yield vars(value).get("exception")
                elif value is not failure:
                    yield value


def _may_be_ours(error: object) -> bool:
    if not isinstance(error, Exception):
        return False
    paths = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    # unittest takes the traceback away.
    return not paths or any(path.startswith(REFERENCE + os.sep) for path in paths)
