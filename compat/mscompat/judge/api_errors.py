"""Tell from the API snapshots that an error is Python's way to say that a name or a parameter changed."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from mscompat.changes import Change, release_of
from mscompat.changes.rules import NameRule, Rule, full_paths
from mscompat.goldens.api_snapshot import Absent, Answer, Found, Snapshot, Unknowable, load
from mscompat.goldens.api_store import Parameter, stored_releases

_NO_MODULE = re.compile(r"No module named '(?P<path>mindspore[\w.]*)'")
_NOT_IN_MODULE = (
    re.compile(r"module '(?P<holder>mindspore[\w.]*)' has no attribute '(?P<name>\w+)'"),
    re.compile(r"cannot import name '(?P<name>\w+)' from '(?P<holder>mindspore[\w.]*)'"),
)
_NOT_IN_CLASS = re.compile(r"'(?:[\w.]+\.)?(?P<holder>\w+)'(?: object)? has no attribute '(?P<name>\w+)'")
_BAD_CALL = re.compile(
    r"TypeError: (?:(?P<holder>\w+)\.)?(?P<name>\w+)\(\) (?:"
    r"got an unexpected keyword argument '(?P<keyword>\w+)'"
    r"|missing \d+ required [\w-]+ arguments?: '(?P<needed>\w+)'"
    r"|takes .* but (?P<given>\d+) (?:were|was) given)"
)

Signature = tuple[Parameter, ...]


class ApiChange(NamedTuple):
    words: str  # what differs between the two releases
    found: Found  # the name, on the release on which the program ran
    keyword: str = ""  # set if the name is still there, and only this keyword is gone
    is_of_name: bool = True

    def catalogued_as(self, changes: Iterable[Change], working: Snapshot) -> list[Change]:
        """Those whose rules for `scan` speak of this name or keyword."""

        def is_meant(change: Change, rule: Rule | NameRule) -> bool:
            if isinstance(rule, NameRule) != self.is_of_name:
                return False
            if isinstance(rule, Rule) and not (self.keyword and rule.keyword == self.keyword):
                return False
            answers = (working.resolve(path, instance=True) for path in full_paths(rule.at) or change.api)
            return any(isinstance(each, Found) and each.identity == self.found.identity for each in answers)

        return [change for change in changes if any(is_meant(change, rule) for rule in change.scan)]


def snapshot_of(release: str | None) -> Snapshot | None:
    same = [each for each in stored_releases() if release and release_of(each) == release_of(release)]
    return load(same[-1]) if same else None


def may_be_of_api(error: str) -> bool:
    """A snapshot takes a while to load, and most errors need none."""
    return any(each.search(error) for each in (_NO_MODULE, *_NOT_IN_MODULE, _NOT_IN_CLASS, _BAD_CALL))


def api_change_behind(error: str, failing: Snapshot, working: Snapshot) -> ApiChange | None:
    """None unless the two snapshots differ in just the way that the error says."""
    for ask in _lookups(error, working):
        there, here = ask(working), ask(failing)
        if isinstance(there, Found) and _is_missing(here):
            return ApiChange(f"`{there.path}` is in {working.release}, and not in {failing.release}", there)
    call = _BAD_CALL.search(error)
    for path in _callables(call["holder"], call["name"], working) if call else ():
        there, here = working.resolve(path), failing.resolve(path)
        if not (call and isinstance(there, Found) and isinstance(here, Found)):
            continue
        if there.signature is None or here.signature is None:
            continue
        takes_self = there.kind == "class" or there.takes_self
        if _refuses(here.signature, call, takes_self) and not _refuses(there.signature, call, takes_self):
            old, new = (", ".join(map(str, each)) for each in (there.signature, here.signature))
            words = f"`{path}` takes ({old}) in {working.release}, and ({new}) in {failing.release}"
            return ApiChange(words, there, call["keyword"] or "", is_of_name=False)
    return None


def _lookups(error: str, working: Snapshot) -> Iterator[Callable[[Snapshot], Answer]]:
    """Each way to ask a snapshot for the name that the error misses."""
    if module := _NO_MODULE.search(error):
        yield lambda snapshot: snapshot.module(module["path"])
    elif name := next(filter(None, (each.search(error) for each in _NOT_IN_MODULE)), None):
        yield lambda snapshot: _in_module(snapshot, name["holder"], name["name"])
    elif member := _NOT_IN_CLASS.search(error):
        # A Parameter's class is made at run time, with Tensor as a base, so no snapshot shows that.
        holders = [member["holder"], *(["Tensor"] if member["holder"] == "Parameter" else [])]
        for path in (path for holder in holders for path in _paths_named(holder, working)):
            yield _asking_for(f"{path}.{member['name']}")


def _asking_for(path: str) -> Callable[[Snapshot], Answer]:
    return lambda snapshot: snapshot.resolve(path, instance=True)


def _in_module(snapshot: Snapshot, module: str, name: str) -> Answer:
    path = f"{module}.{name}"
    return snapshot.module(path) if path in snapshot.modules else snapshot.resolve(path)


def _is_missing(answer: Answer) -> bool:
    """The error itself shows that a `__getattr__` did not supply the name."""
    return isinstance(answer, Absent) or (isinstance(answer, Unknowable) and answer.cause == "dynamic")


def _paths_named(name: str, snapshot: Snapshot) -> list[str]:
    """Of each class or function with that name: its usual path, or else the place where it is defined."""
    entries = (each for each in snapshot.entries if each.name.endswith(f".{name}") and not each.foreign)
    paths = [(snapshot.surface.paths(each), each.name) for each in entries if each.kind != "module"]
    return [usual[0] for usual, _ in paths if usual] + [home for usual, home in paths if not usual]


def _callables(holder: str | None, name: str, snapshot: Snapshot) -> list[str]:
    if holder is None:  # before Python 3.10, the error does not name a method's class
        return [] if name == "__init__" else _paths_named(name, snapshot)
    return [path if name == "__init__" else f"{path}.{name}" for path in _paths_named(holder, snapshot)]


def _refuses(signature: Signature, call: re.Match[str], takes_self: bool) -> bool:
    kinds = {each.kind for each in signature}
    if call["keyword"]:
        return "**" not in kinds and all(each.name != call["keyword"] for each in signature)
    if call["needed"]:
        return any(each.name == call["needed"] and each.default is None for each in signature)
    places = sum(each.kind in ("positional", "either") for each in signature)
    return "*" not in kinds and places + takes_self < int(call["given"])
