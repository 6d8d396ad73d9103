"""Arrange the layers of a result as trees, in which little but the way to each origin needs to be open."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from mscompat.records.results import Layer, Origin

_MAX_DEPTH = 16  # what is deeper is listed at this depth, by the rest of its path
_FEW_SIBLINGS = 8  # up to so many are always listed one by one
_LEAST_FOLDED, _MOST_FOLDED = 3, 100


@dataclass(eq=False)
class TreeNode:
    """A layer with the layers inside it."""

    name: str  # below its parent
    path: str
    type: str = ""  # empty if it never ran itself, like a CellList
    origins: list[int] = field(default_factory=list)  # its own, by their positions in the result
    children: dict[str, "TreeNode"] = field(default_factory=dict)
    layers_inside: int = 0
    faulty_inside: int = 0

    @property
    def has_origin(self) -> bool:
        """In itself, or inside."""
        return bool(self.origins or self.faulty_inside)

    @property
    def parts(self) -> list["TreeNode | Fold"]:
        """Its children. If they are many, neighbours that have no origin are folded together."""
        children = list(self.children.values())
        if len(children) <= _FEW_SIBLINGS:
            return list(children)
        parts: list[TreeNode | Fold] = []
        for has_origin, group in groupby(children, lambda each: each.has_origin):
            run = list(group)
            is_listed = has_origin or len(run) < _LEAST_FOLDED
            # A branch with no origin is folded already, so a second fold would only cost a click.
            if is_listed or (len(run) == len(children) <= _MOST_FOLDED and not self.origins):
                parts += run
            else:
                parts.append(Fold(run))
        return parts

    def way_to(self, path: str) -> Iterator["TreeNode"]:
        """The branches from this one down to `path`. Those that are missing are added."""
        branch, names = self, path.split(".", _MAX_DEPTH - 1) if path else []
        yield branch
        for depth, name in enumerate(names, 1):
            if name not in branch.children:
                branch.children[name] = TreeNode(name, ".".join(names[:depth]))
            branch = branch.children[name]
            yield branch


@dataclass(eq=False)
class Fold:
    """Neighbours with no origin, which take one line until it is opened."""

    branches: list[TreeNode]

    @property
    def parts(self) -> list["TreeNode | Fold"]:
        if len(self.branches) <= _MOST_FOLDED:
            return list(self.branches)
        starts = range(0, len(self.branches), _MOST_FOLDED)
        return [Fold(self.branches[start : start + _MOST_FOLDED]) for start in starts]


def trees_of(layers: Sequence[Layer], origins: Sequence[Origin]) -> list[TreeNode]:
    """One for each network, in the order of the calls. It has each origin's layer, listed or not."""
    roots: dict[str, TreeNode] = {}
    placed = [(at, each, each.cell) for at, each in enumerate(origins) if each.cell is not None]

    def add(network: str, path: str, class_name: str) -> list[TreeNode]:
        way = list(roots.setdefault(network, TreeNode(network or "network", "")).way_to(path))
        if class_name and not way[-1].type:
            way[-1].type = class_name
            for outer in way[:-1]:
                outer.layers_inside += 1
        return way

    for layer in layers:
        add(layer.network, layer.cell, layer.type)
    for at, origin, path in placed:
        *outers, branch = add(origin.network, path, origin.type)
        if not branch.origins:
            for outer in outers:
                outer.faulty_inside += 1
        branch.origins.append(at)
    return list(roots.values())
