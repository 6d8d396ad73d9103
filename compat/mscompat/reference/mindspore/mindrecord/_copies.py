"""The decrypted copies that MindSpore leaves beside a file. The reference reads private ones."""

import shutil
import uuid
import weakref
from contextlib import suppress
from pathlib import Path

from .._gates import has
from ._protection import settings

_REMOVED = "mindrecord-decrypted-copies-removed"


def show_copies(reader: object, names: str | list[str], plain_names: str | list[str]) -> list[Path]:
    """Put them in place. Returns those that go when the reader is released."""
    if settings.key is None:
        return []
    copies = []
    for name, plain in zip(_listed(names), _listed(plain_names), strict=True):
        source = Path(name).resolve()
        folder = source.parent / ".decrypt_mindrecord"
        folder.mkdir(0o700, exist_ok=True)
        if has(_REMOVED):
            folder /= uuid.uuid5(uuid.NAMESPACE_URL, str(source)).hex
            folder.mkdir(0o700, exist_ok=True)
        copies += [Path(shutil.copy(plain + suffix, folder)) for suffix in ("", ".db")]
    if not has(_REMOVED):
        return []
    weakref.finalize(reader, remove_copies, copies)
    return copies


def remove_copies(copies: list[Path]) -> None:
    while copies:
        copy = copies.pop()
        copy.unlink(missing_ok=True)
        with suppress(OSError):  # its other file is still there
            copy.parent.rmdir()


def _listed(names: str | list[str]) -> list[str]:
    return [names] if isinstance(names, str) else names
