"""The half of api_audit.py that runs under a release's own Python (3.9+): ask the live objects.

python api_audit_inside.py list OUT.json               the public paths
python api_audit_inside.py ask OUT.json QUESTIONS.json  the facts about some paths
"""

from __future__ import annotations

import functools
import importlib
import importlib.util
import inspect
import json
import pkgutil
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGE = "mindspore"
BUILD_TOOLS = {f"{PACKAGE}.{name}" for name in ("ops_generate", "lib", "include")}
ABSENT = object()


def imported(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except BaseException:
        return ABSENT


def public_modules(module: ModuleType) -> Iterator[ModuleType]:
    yield module
    for child in pkgutil.iter_modules(getattr(module, "__path__", []), f"{module.__name__}."):
        is_public = "._" not in child.name and child.name not in BUILD_TOOLS
        if is_public and (found := imported(child.name)) is not ABSENT:
            yield from public_modules(found)


def public_paths() -> list[str]:
    """Modules; what they list or define, or as packages hold; and the attributes of those classes."""
    paths: set[str] = set()
    classes: dict[type, str] = {}
    for module in public_modules(imported(PACKAGE)):
        paths.add(module.__name__)
        for name, thing in list(vars(module).items()):
            home = str(getattr(thing, "__module__", "")) if callable(thing) else ""
            is_own = home == module.__name__ and getattr(thing, "__name__", None) == name
            is_held = hasattr(module, "__path__") and home.startswith(PACKAGE)
            if not name.startswith("_") and (name in getattr(module, "__all__", ()) or is_own or is_held):
                paths.add(f"{module.__name__}.{name}")
                if isinstance(thing, type) and home.startswith(PACKAGE) and not home.endswith("_pb2"):
                    classes.setdefault(thing, f"{module.__name__}.{name}")
    members = {f"{path}.{name}" for cls, path in classes.items() for name in dir(cls) if name[0] != "_"}
    return sorted(paths | members)


@functools.lru_cache(maxsize=None)  # noqa: UP033
def resolve(path: str) -> Any:
    """As an attribute, or else as an import."""
    parent, _, name = path.rpartition(".")
    if not parent:
        return imported(path)
    holder = resolve(parent)
    for candidate in (
        holder,
        sys.modules.get(parent, ABSENT) if inspect.isclass(holder) else imported(parent),
    ):
        if candidate is not ABSENT:
            with suppress(AttributeError):
                return getattr(candidate, name)
    return ABSENT if inspect.isclass(holder) else imported(path)


def is_given_by_top_import(path: str) -> bool:
    try:
        functools.reduce(getattr, path.split(".")[1:], imported(PACKAGE))
    except AttributeError:
        return False
    return True


def exists(path: str) -> bool:
    """A module that needs a missing dependency exists too."""
    if resolve(path) is not ABSENT:
        return True
    with suppress(Exception):
        return importlib.util.find_spec(path) is not None
    return False


@functools.lru_cache(maxsize=None)  # noqa: UP033
def source_of(thing: Any) -> str:
    if inspect.isclass(thing):  # `inspect` would parse the whole file for each class
        text = source_of(sys.modules.get(thing.__module__))
        found = re.search(rf"^(?:@.*\n)*class {thing.__name__}\b.*\n(?:[^a-z@].*\n|\n)*", text, re.MULTILINE)
        return found[0] if found else ""
    with suppress(Exception):
        return inspect.getsource(thing)
    return ""


def deprecation_mentions(thing: Any) -> int:
    thing = thing.fget if isinstance(thing, property) else getattr(thing, "__func__", thing)
    has_source = inspect.isroutine(thing) or inspect.isclass(thing)
    texts = [source_of(thing) if has_source else ""]
    texts += [str(thing.__doc__), source_of(vars(thing).get("__init__")) if inspect.isclass(thing) else ""]
    wrapper = thing.__init__ if inspect.isclass(thing) else thing
    texts += [source_of(getattr(wrapper, "__code__", None))]  # a decorator's own, which getsource skips
    return sum(text.lower().count("deprecat") for text in texts)


def top_level_deprecations(path: str) -> int:
    """Statements of the module itself, as against those of its functions."""
    return len(re.findall(r"^(?!from |import |def |@)\w.*deprecat", source_of(imported(path)), re.MULTILINE))


def parameters(path: str) -> list[list[Any]] | None:
    """As an instance calls a method: each with its name, kind and default."""
    thing, (parent, _, name) = resolve(path), path.rpartition(".")
    is_method = inspect.isclass(resolve(parent)) and inspect.isfunction(
        inspect.getattr_static(resolve(parent), name, None)
    )
    if inspect.isclass(thing) and inspect.isfunction(thing.__init__):
        thing, is_method = thing.__init__, True
    try:
        found = list(inspect.signature(thing).parameters.values())
    except (TypeError, ValueError):
        return None
    if is_method and found and found[0].kind <= found[0].POSITIONAL_OR_KEYWORD:
        del found[0]
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in found
    ]


def is_set_on_instances(path: str) -> bool:
    parent, _, name = path.rpartition(".")
    classes = resolve(parent).__mro__ if inspect.isclass(resolve(parent)) else ()
    return any(f"self.{name} = " in source_of(each) for each in classes)


def is_starred(path: str) -> bool:
    parent, _, name = path.rpartition(".")
    return name in getattr(imported(parent), "__all__", [name])


def use(path: str) -> str:
    thing = resolve(path)
    if isinstance(thing, (ModuleType, type)):
        return "class" if isinstance(thing, type) else "module"
    return "function" if callable(thing) else "value"


def has_base(question: str) -> bool:
    path, _, base = question.partition(" ")
    return base.rpartition(".")[2] in [each.__name__ for each in getattr(resolve(path), "__mro__", ())]


QUESTIONS = {
    "at_once": is_given_by_top_import,  # first, before anything else is imported
    "exists": exists,
    "imports": lambda path: imported(path) is not ABSENT,
    "parameters": parameters,
    "deprecations": lambda path: deprecation_mentions(resolve(path)),
    "module_deprecations": top_level_deprecations,
    "on_instances": is_set_on_instances,
    "starred": is_starred,
    "use": use,
    "has_base": has_base,
}


def main() -> None:
    if imported(PACKAGE) is ABSENT:
        sys.exit(f"{sys.executable} cannot import {PACKAGE}")
    answer: object
    if sys.argv[1] == "list":
        answer = public_paths()
    else:
        asked = json.loads(Path(sys.argv[3]).read_bytes())
        answer = {name: {path: ask(path) for path in asked.get(name, ())} for name, ask in QUESTIONS.items()}
    Path(sys.argv[2]).write_text(json.dumps(answer))


if __name__ == "__main__":
    main()
