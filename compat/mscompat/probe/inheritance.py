"""What a fork must not keep from its server, if it is to behave as a fresh process would."""

from __future__ import annotations

import os
import sys
import tempfile
from typing import Any

# Module globals that hold a path under the server's folders: (namespace, name, role, rest of the path).
_remembered_paths: list[tuple[dict[str, Any], str, str, str]] = []


def enter_private_folders(scratch: str) -> None:
    """Give the server a working directory and a TMPDIR that no other path starts with."""
    os.chdir(tempfile.mkdtemp(dir=scratch))
    os.environ["TMPDIR"] = tempfile.tempdir = tempfile.mkdtemp(dir=scratch)


def find_remembered_paths() -> None:
    """Modules note these folders at import: ModelCheckpoint's default directory is one such note."""
    folders = {"cwd": os.getcwd(), "tmp": os.environ["TMPDIR"]}
    for module in list(sys.modules.values()):
        namespace = getattr(module, "__dict__", {})
        for name, value in namespace.items():
            for role, folder in folders.items():
                if type(value) is str and value.startswith(folder):
                    _remembered_paths.append((namespace, name, role, value[len(folder) :]))


def renew() -> None:
    """Call in the fork, once it has its own working directory and TMPDIR."""
    folders = {"cwd": os.getcwd(), "tmp": os.environ["TMPDIR"]}
    tempfile.tempdir = None
    for namespace, name, role, rest in _remembered_paths:
        namespace[name] = folders[role] + rest
    if "numpy.random" in sys.modules:  # or unseeded code would look deterministic
        sys.modules["numpy.random"].seed()
