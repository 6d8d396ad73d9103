"""The line of the user's code that is behind a call."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from types import FrameType

import mscompat

Site = tuple[str, int]
NOWHERE: Site = ("", 0)
_OURS = os.path.dirname(mscompat.__file__) + os.sep


class Sites:
    def __init__(self, folders: Mapping[str, str], library: str) -> None:
        self._folders, self._library = folders, library + os.sep
        self._engine = os.path.join(library, "dataset", "engine", "")
        self.shown = cache(self._shown_path)

    def here(self) -> Site:
        """The innermost frame in the user's folders; or else, as under `-m`, outside MindSpore."""
        fallback = NOWHERE
        for frame in _frames():
            path = frame.f_code.co_filename
            if shown := self.shown(path):
                return shown, frame.f_lineno
            if fallback == NOWHERE and not self.is_library(path):
                fallback = path.rpartition(f"site-packages{os.sep}")[2], frame.f_lineno
        return fallback

    def is_library(self, path: str) -> bool:
        return path.startswith((self._library, _OURS, "<"))

    def is_inside_pipeline(self) -> bool:
        """As when a dataset counts its rows, which releases do at different times."""
        return any(frame.f_code.co_filename.startswith(self._engine) for frame in _frames())

    def _shown_path(self, path: str) -> str:
        for folder, shown in () if self.is_library(path) else self._folders.items():
            if path.startswith(folder + os.sep) and "site-packages" not in path[len(folder) :]:
                return os.path.normpath(os.path.join(shown, os.path.relpath(path, folder)))
        return ""


def _frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(2)
    while frame:
        yield frame
        frame = frame.f_back
