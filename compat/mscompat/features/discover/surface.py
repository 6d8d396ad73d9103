"""The public operators and layers of two targets."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct


class MemberParameter(Struct, frozen=True):
    name: str
    default: str | None  # as code; None if it is required
    choices: tuple[str, ...]  # the strings that its documentation quotes
    is_setup: bool  # it belongs to the constructor


class Member(Struct, frozen=True):
    path: str  # from below `mindspore`
    kind: Literal["function", "method", "property", "class", "layer", "optimizer"]
    same_as: str  # the first path of the same object
    refers_to: str  # the path that its docstring points to, if it has no example of its own
    platforms: tuple[str, ...]
    left_out: str  # why it is never called
    parameters: tuple[MemberParameter, ...]

    @property
    def is_made(self) -> bool:
        """Whether it is first constructed, and then called."""
        return self.kind in ("class", "layer", "optimizer")


class OperatorSurface(Struct):
    members: list[Member]
    stamp: int  # of the package's files


def stem_of(path: str) -> str:
    """The same for the spellings of one operation, such as `ops.Abs`, `Tensor.abs_` and `Tensor.__abs__`."""
    name = re.sub(r"^(inplace|tensor)_|_(ext|op)$|(?<=[a-z])Ext$", "", path.rpartition(".")[2])
    return re.sub("^arc", "a", name.replace("_", "").lower())


def families_of(members: Iterable[Member]) -> dict[str, list[str]]:
    """Paths that can borrow one another's examples, by their stem."""
    families: dict[str, dict[str, None]] = defaultdict(dict)
    for member in members:
        families[stem_of(member.path)][member.path] = None
        for other in filter(None, (member.refers_to, member.same_as)):
            families[stem_of(member.path)][other] = None
    return {stem: list(paths) for stem, paths in families.items()}
