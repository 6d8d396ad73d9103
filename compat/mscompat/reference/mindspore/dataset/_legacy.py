"""`c_transforms` and `py_transforms`, in the releases that have them."""

import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

import numpy as np

from .._gates import absent_module, has, not_modelled, other_names
from ._transform import Compose, Transform, apply_in_turn


def _as_legacy(member: object) -> object:
    if isinstance(member, type) and issubclass(member, Transform):
        return type(member.__name__, (member,), {"_is_legacy": True})
    return member


class PyCompose(Compose):
    """The Compose of `py_transforms`, which runs in Python and returns a tuple even of one column."""

    def __call__(self, *args: Any) -> Any:
        results = apply_in_turn(self.transforms, args, lambda step, *values: step(*values))
        if not all(isinstance(value, np.ndarray) for value in (*args, *results)):
            not_modelled("a Compose of py_transforms that takes or returns anything but NumPy arrays")
        return results


def legacy_modules(
    package: str, **contents: Mapping[str, object]
) -> dict[str, tuple[object, Callable[[], bool]]]:
    """Make each module importable, or known to be absent. Returns them as gated names of their package."""
    exist = not has("legacy-transforms-removed")
    gated: dict[str, tuple[object, Callable[[], bool]]] = {}
    for name, members in contents.items():
        module = ModuleType(f"{package}.{name}")
        vars(module).update(
            {each: _as_legacy(member) for each, member in members.items()},
            __getattr__=other_names(module.__name__),
        )
        gated[name] = module, lambda: exist
        if exist:
            sys.modules[module.__name__] = module
        else:
            absent_module(module.__name__)
    return gated
