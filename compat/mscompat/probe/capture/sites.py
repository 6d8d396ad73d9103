"""Whose code is behind a call, and which line of it."""

from __future__ import annotations

import linecache
import os
import re
import sys
import threading
import traceback
from collections.abc import Iterator, Mapping
from functools import cache
from types import FrameType

from mscompat.protocol.events import printable

Site = tuple[str, int]
NOWHERE: Site = ("", 0)
_OURS = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + os.sep
_STANDARD = os.path.dirname(os.__file__) + os.sep
_MINDSPORE = f"{os.sep}mindspore{os.sep}"
_MAX_TEXT_CHARS, _MAX_SEARCHED_CHARS = 200, 100_000
_QUOTED_LINE = re.compile(r'(?:File "|In file )(/[^"\n]+?)(?:", line |:)(\d+)(?=[,~/\s]|$)')


class Sites:
    def __init__(self, folders: Mapping[str, str]) -> None:
        self._folders = folders
        self.shown = cache(self._shown_path)
        self.is_foreign = cache(self._is_foreign_path)  # of MindSpore, NumPy, Python or mscompat

    def here(self) -> Site:
        """The innermost frame in the user's folders; or else, as under `-m`, outside MindSpore."""
        fallback = NOWHERE
        for frame in frames():
            path = frame.f_code.co_filename
            if shown := self.shown(path):
                return shown, frame.f_lineno
            if fallback == NOWHERE and not self.is_library(path):
                fallback = self.site_of(frame)
        return fallback

    def nearest(self) -> Site:
        """The innermost frame outside MindSpore, also if it is in an installed package such as mindcv."""
        frame = self.nearest_frame()
        return self.site_of(frame) if frame else NOWHERE

    def nearest_frame(self) -> FrameType | None:
        frame: FrameType | None = sys._getframe(1)
        while frame and self.is_foreign(frame.f_code.co_filename):
            frame = frame.f_back
        return frame

    def _is_foreign_path(self, path: str) -> bool:
        return self.is_library(path) or is_standard(path) or f"-packages{os.sep}numpy{os.sep}" in path

    def site_of(self, frame: FrameType) -> Site:
        return self.name_of(frame.f_code.co_filename), frame.f_lineno

    def name_of(self, path: str) -> str:
        return self.shown(path) or path.rpartition(f"-packages{os.sep}")[2]

    def source_line(self, path: str, line: int) -> tuple[str, int, str]:
        """The file's name, the line and its code, as they are shown."""
        text = linecache.getline(path, line).strip()[:_MAX_TEXT_CHARS]
        return printable(self.name_of(path)), line, printable(text)

    def is_library(self, path: str) -> bool:
        """Of MindSpore, of mscompat, or frozen into Python."""
        return path.startswith((_OURS, "<frozen", *_mindspore_folder(path)))

    def is_own(self, frame: FrameType) -> bool:
        """The user's code: all that is not installed, and the package that is run with `-m`."""
        path = frame.f_code.co_filename
        if self.is_library(path) or is_standard(path):
            return False
        if "-packages" not in path:
            return path != "<string>" or frame.f_globals.get("__name__") == "__main__"
        main = getattr(sys.modules.get("__main__"), "__package__", None) or ""
        return bool(main) and package_of(frame) == main.partition(".")[0]

    def is_of_the_program(self) -> bool:
        """False in MindSpore's own threads and data workers, which run ahead by as much as time allows."""
        is_native = type(threading.current_thread()).__name__ == "_DummyThread"
        return not (is_native or self.is_inside_pipeline())

    def is_inside_pipeline(self) -> bool:
        """In a data worker; or as when a dataset counts its rows, which releases do at different times."""
        names = (frame.f_globals.get("__name__", "") for frame in frames())
        return any(name.startswith("mindspore.dataset.engine") for name in names if name)

    def _shown_path(self, path: str) -> str:
        for folder, shown in () if self.is_library(path) else self._folders.items():
            if path.startswith(folder + os.sep) and "site-packages" not in path[len(folder) :]:
                return os.path.normpath(os.path.join(shown, os.path.relpath(path, folder)))
        return ""


def raised_at(error: BaseException) -> tuple[str, int, str] | None:
    """The path, line and code of the last of the user's lines that an error passed."""
    sites, steps = Sites({}), list(traceback.walk_tb(error.__traceback__))
    of_program = [(frame, line) for frame, line in steps if package_of(frame) not in ("_pytest", "pluggy")]
    own = [(frame.f_code.co_filename, line) for frame, line in of_program if sites.is_own(frame)]
    # MindSpore gives the lines of a data worker, or of compiled code, only in its message.
    quoted = [(path, int(line)) for path, line in _QUOTED_LINE.findall(str(error)[:_MAX_SEARCHED_CHARS])]
    if isinstance(error, SyntaxError) and error.filename:
        quoted.append((error.filename, error.lineno or 1))
    own += [
        each
        for each in quoted
        if not ("-packages" in each[0] or sites.is_foreign(each[0])) and linecache.getline(*each)
    ]
    installed = [(frame.f_code.co_filename, line) for frame, line in of_program]
    for path, line in reversed(own or [each for each in installed if not sites.is_foreign(each[0])]):
        return printable(path), line, sites.source_line(path, line)[2]
    return None


def stream_label(process: str) -> tuple[str, bool]:
    """A name for this thread of the named process, and whether it is a worker, whose work is up to chance."""
    is_main = threading.current_thread() is threading.main_thread()
    is_worker = not is_main or bool(re.search("PoolWorker|(Fork|Spawn)Process|fork$", process))
    return process if is_main else f"{process} thread".strip(), is_worker


def caller(*passed_over: str) -> FrameType | None:
    """The nearest frame outside mscompat, the standard library and these packages or modules."""
    for frame in frames():
        path = frame.f_code.co_filename
        is_passed_over = package_of(frame) in passed_over or frame.f_globals.get("__name__") in passed_over
        if not (path.startswith(_OURS) or is_standard(path) or is_passed_over):
            return frame
    return None


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def is_standard(path: str) -> bool:
    return path.startswith("<frozen") or (path.startswith(_STANDARD) and "-packages" not in path)


def frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def _mindspore_folder(path: str) -> tuple[str, ...]:
    """For a path that may be in it. A project may have a folder of that name too."""
    return tuple(getattr(sys.modules.get("mindspore"), "__path__", ())) if _MINDSPORE in path else ()
