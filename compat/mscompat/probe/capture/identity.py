"""Notes on objects that are neither kept alive nor changed by them."""

from __future__ import annotations

import weakref
from typing import Generic, TypeVar

Note = TypeVar("Note")


class ByIdentity(Generic[Note]):
    """A WeakKeyDictionary would compare its keys, and comparing tensors runs an operator."""

    def __init__(self) -> None:
        self._notes: dict[int, tuple[object, Note]] = {}

    def get(self, owner: object) -> Note | None:
        entry = self._notes.get(id(owner))
        return entry[1] if entry else None

    def put(self, owner: object, note: Note) -> Note:
        key, notes = id(owner), self._notes
        notes[key] = weakref.ref(owner, lambda _: notes.pop(key, None)), note
        return note
