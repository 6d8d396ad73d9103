"""Find what changes in MindSpore between releases.

Targets import this module too, so it must stay light and run on Python 3.9.
"""

from importlib import import_module
from types import ModuleType

from mscompat.data.access import data_folder, data_path
from mscompat.probe.marker import case

__all__ = ["case", "data_folder", "data_path"]


def __getattr__(name: str) -> ModuleType:
    if name not in ("chunks", "shims"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
