"""Which release the reference stands in for, and how it declines what it does not model."""

import os
import sys
from collections.abc import Callable, Collection, Mapping
from functools import cache
from importlib.machinery import ModuleSpec
from typing import Any, NoReturn

from mscompat import changes
from mscompat.probe.modelling import FLIPPED_VARIABLE, RELEASE_VARIABLE, report_not_modelled

RELEASE = os.environ[RELEASE_VARIABLE]
# `compare` turns changes round, to find the one behind a difference.
_FLIPPED = dict(pair.split("=") for pair in os.environ.get(FLIPPED_VARIABLE, "").split())
_absent_modules: set[str] = set()


class NotModelled(BaseException):
    """Not an Exception, so that no fallback in the user's code mistakes it for MindSpore's answer."""


def not_modelled(what: str) -> NoReturn:
    """End the case as `not-run`, naming `what`. That holds even if something swallows the exception."""
    report_not_modelled(f"the reference does not model {what}")
    raise NotModelled(what)


@cache
def _side_of(change_id: str) -> bool | None:
    return changes.lookup(change_id).is_in(_FLIPPED.get(change_id, RELEASE))


def is_settled(change_id: str) -> bool:
    """Whether `has` would answer."""
    return _side_of(change_id) is not None


def has(change_id: str) -> bool:
    """Whether this release has a catalogued change. Ask only where the answer alters the outcome."""
    answer = _side_of(change_id)
    if answer is None:
        not_modelled(f"this release in `{change_id}`, as it is not known which side of that change it is on")
    return answer


def decline_with(change_id: str, what: str) -> None:
    """For a call that the reference models only as it was before a change."""
    if has(change_id):
        not_modelled(f"{what}, with the change `{change_id}`")


def decline_without(change_id: str, what: str) -> None:
    """For a call that the reference models only as it is after a change."""
    if not has(change_id):
        not_modelled(f"{what}, before the change `{change_id}`")


def was_measured(change_id: str) -> bool:
    """Whether this release is one of the real builds on which a change was measured."""
    measured = map(changes.release_of, changes.lookup(change_id).evidence.measured)
    return changes.release_of(_FLIPPED.get(change_id, RELEASE)) in measured


def only_defaults(owner: str, **given_and_default: tuple[object, object]) -> None:
    """Decline arguments that MindSpore takes and the reference models at their defaults alone."""
    for name, (given, default) in given_and_default.items():
        if given is not default and not (type(given) is type(default) and given == default):
            not_modelled(f"{owner}({name}=...)")


def no_attribute(owner: str, name: str, absent: Collection[str] = ()) -> NoReturn:
    """The end of a `__getattr__`. Only names that are known to be `absent` get MindSpore's own answer."""
    if name in absent or name.startswith("__"):
        raise AttributeError(f"{owner!r} object has no attribute {name!r}")
    not_modelled(f"{owner}.{name}")


def other_names(
    module: str, gated: Mapping[str, tuple[object, Callable[[], bool]]] | None = None
) -> Callable[[str], Any]:
    """A module's `__getattr__`. `gated` has the names that come and go, each with the test for it."""

    def find(name: str) -> Any:
        if name == "__path__":  # the real one may be a package, so a module below it is declined too
            return []
        if gated and name in gated:
            value, exists = gated[name]
            if exists():
                return value
        elif not name.startswith("__") and f"{module}.{name}" not in _absent_modules:
            not_modelled(f"{module}.{name}")
        _absent_modules.add(f"{module}.{name}")  # `from module import name` looks for a submodule next
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find


def absent_module(name: str) -> None:
    """Note that this release is known to have no such module."""
    _absent_modules.add(name)


class _OtherModules:
    """The last finder: whatever else is imported from mindspore may well exist in the real one."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.startswith("mindspore.") and name not in _absent_modules:
            not_modelled(name)
        return None


sys.meta_path.append(_OtherModules())
