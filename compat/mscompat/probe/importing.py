"""Act on a module as soon as a program has imported it. Any Python can import this, with no packages."""

from __future__ import annotations

import functools
import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def wrap(owner: object, name: str) -> Callable[[Callable[..., Any]], None]:
    """Decorate a function that stands in for `owner.name` for good. It is given the original first."""
    original = getattr(owner, name)

    def install(replacement: Callable[..., Any]) -> None:
        @functools.wraps(original)
        def wrapper(*arguments: Any, **keywords: Any) -> Any:
            return replacement(original, *arguments, **keywords)

        setattr(owner, name, wrapper)

    return install


def after_import(name: str, action: Callable[[ModuleType], None]) -> None:
    """Have `action` called on a module once it has loaded. Actions run in the order of these calls."""
    if name in sys.modules:
        action(sys.modules[name])
    else:
        sys.meta_path.insert(0, _AfterImport(name, action))


class _AfterImport:
    """A finder that lets the usual ones find a module, and adds to its loading."""

    def __init__(self, name: str, action: Callable[[ModuleType], None]) -> None:
        self.name, self.action = name, action
        self.searching = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != self.name or self.searching:
            return None
        self.searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.searching = False
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_prepare(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:
                    self.action(module)

            spec.loader.exec_module = execute_and_prepare  # type: ignore[method-assign]
        return spec
