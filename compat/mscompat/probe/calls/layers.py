"""What a layer is called in its network, and where and how the program made it."""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from typing import Any, NamedTuple

from mscompat.probe.capture.reach import ByIdentity
from mscompat.probe.capture.sites import NOWHERE, Site, Sites, frames

# Training and evaluation wrap a network in these. Releases use other ones, and users do not count them.
_WRAPPER_MODULES = ("mindspore.nn.wrap.", "mindspore.train.", "mindspore.boost.")


class LayerName(NamedTuple):
    network: str  # the class of the outermost layer
    path: str  # from there, as `cells_and_names` gives it; empty for the network itself


class Making(NamedTuple):
    """How an object was constructed."""

    site: Site
    path: str  # of that file, as it can be opened
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]


def is_of_mindspore(thing: object) -> bool:
    return type(thing).__module__.startswith("mindspore.")


def is_wrapper(cell: Any) -> bool:
    return any(base.__module__.startswith(_WRAPPER_MODULES) for base in type(cell).__mro__)


class Layers:
    """Make one before the program makes any layer."""

    def __init__(self, mindspore: Any, sites: Sites) -> None:
        self._cell, self._sites = mindspore.nn.Cell, sites
        self.makings: ByIdentity[Making] = ByIdentity()
        self._made: list[weakref.ref[Any]] = []
        self._roots: ByIdentity[LayerName] = ByIdentity()
        self._owned: ByIdentity[LayerName] = ByIdentity()
        self._below: ByIdentity[dict[int, str]] = ByIdentity()
        self.watch_construction(self._cell)

    def watch_construction(self, base: Any) -> None:
        """Note the making of each instance. Unlike `__init__`, `__new__` is given a subclass's arguments."""
        original = base.__new__

        def new(kind: type, /, *arguments: Any, **keywords: Any) -> Any:
            made = original(kind) if original is object.__new__ else original(kind, *arguments, **keywords)
            # MindSpore makes and drops many layers of its own, and a user's may be given whole networks.
            kept = (arguments, keywords) if is_of_mindspore(made) else ((), {})
            frame = self._sites.nearest_frame()
            where = (self._sites.site_of(frame), frame.f_code.co_filename) if frame else (NOWHERE, "")
            self.makings.put(made, Making(*where, *kept))
            if base is self._cell:
                self._made.append(weakref.ref(made))
            return made

        base.__new__ = staticmethod(new)

    def name_of(self, cell: Any, caller: Any = None, caller_name: LayerName | None = None) -> LayerName:
        """`caller` is the layer that is calling it, unless that is a wrapper.

        One that is in a plain list, or is made on the spot, has no path, and counts as a part of its caller.
        """
        if caller is None or caller_name is None:
            return self._roots.get(cell) or self._roots.put(cell, self._name_by_owner(cell))
        path = self._paths_below(caller, cell).get(id(cell))
        return LayerName(caller_name.network, _joined(caller_name.path, path)) if path else caller_name

    def _name_by_owner(self, cell: Any) -> LayerName:
        """For a layer that no other is calling, as under `net.encode(x)` or `for layer in net`."""
        found = []
        for frame in frames():
            owner = frame.f_locals.get("self") if frame.f_code.co_varnames[:1] == ("self",) else None
            is_candidate = isinstance(owner, self._cell) and owner is not cell and not is_wrapper(owner)
            if is_candidate and (path := self._paths_below(owner, cell).get(id(cell))):
                found.append(LayerName(type(owner).__name__, path))
        # A user's own class is taken as a network, even if something else, such as an average, holds it.
        if not found and is_of_mindspore(cell):
            self._note_owners()
            if name := self._owned.get(cell):
                return name
        return found[-1] if found else LayerName(type(cell).__name__, "")

    def _note_owners(self) -> None:
        """Name each layer by the outermost one that holds it, among those made since the last time."""
        made, self._made = [each() for each in self._made], []
        for owner in made:
            for path, layer in _below(owner) if owner is not None and not is_wrapper(owner) else ():
                known = self._owned.get(layer)
                if not known or known.path.count(".") < path.count("."):
                    self._owned.put(layer, LayerName(type(owner).__name__, path))

    def _paths_below(self, owner: Any, wanted: Any) -> dict[int, str]:
        """By id. They are found again if `wanted` is not among them, as it may have been added since."""
        paths = self._below.get(owner)
        if paths is None or id(wanted) not in paths:
            paths = self._below.put(owner, {id(layer): path for path, layer in _below(owner)})
        return paths


def _joined(outer: str, inner: str) -> str:
    return f"{outer}.{inner}" if outer else inner


def _children(cell: Any) -> Iterator[tuple[str, Any]]:
    return ((name, child) for name, child in vars(cell).get("_cells", {}).items() if child is not None)


def _below(root: Any) -> Iterator[tuple[str, Any]]:
    """Each layer with its path. One that has two places takes the shorter path."""
    seen, level = {id(root)}, [("", root)]
    while level:
        found, level = (
            [(_joined(path, name), child) for path, cell in level for name, child in _children(cell)],
            [],
        )
        for path, child in found:
            if id(child) not in seen:
                seen.add(id(child))
                level.append((path, child))
        yield from level
