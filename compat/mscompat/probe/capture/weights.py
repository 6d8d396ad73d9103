"""The parameters of a run: their names, their roles and where they were made."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from mscompat.probe.capture.reach import ByIdentity, Reach
from mscompat.probe.capture.sites import NOWHERE, Site
from mscompat.probe.capture.tensors import is_readable

# In the order in which a difference in one record is blamed on them. A slot is an optimizer's state for one
# weight. Its settings and counters are kept differently by releases that train alike, so they are only shown.
TRAINABLE, SLOT, STATE, SETTING = ROLES = ("trainable", "slot", "state", "setting")


@dataclass
class _Entry:
    name: str
    uses: int = 0  # 1 once a call has used it, 2 once a step has


class Weight(NamedTuple):
    parameter: Any
    name: str
    role: str
    site: Site


class KnownWeights:
    def __init__(self, made_at: ByIdentity[Site]) -> None:
        self._made_at = made_at
        self._entries: ByIdentity[_Entry] = ByIdentity()
        self._own: ByIdentity[list[tuple[Any, str]]] = ByIdentity()  # of optimizers
        self._names: Counter[str] = Counter()
        self._last: ByIdentity[tuple[list[int], list[Weight]]] = ByIdentity()  # by optimizer

    def weights(self, reach: Reach) -> list[Weight]:
        trained = {id(each): each for optimizer in reach.optimizers.values() for each in optimizer.parameters}
        # Each step asks again, mostly about the same objects.
        ids, first = (
            [*trained, *reach.optimizers, *reach.parameters],
            next(iter(reach.optimizers.values()), None),
        )
        if (last := self._last.get(first)) and last[0] == ids:
            return last[1]
        found: dict[int, tuple[Any, str, object]] = {}
        for optimizer in reach.optimizers.values():
            own = self._own.get(optimizer) or self._own.put(optimizer, list(_own_parameters(optimizer)))
            for parameter, role in own:
                found.setdefault(id(parameter), (parameter, role, optimizer))
        for key, parameter in {**reach.parameters, **trained}.items():
            if key in trained or key not in found:
                is_trainable = key in trained if trained else parameter.requires_grad
                found[key] = parameter, TRAINABLE if is_trainable else STATE, parameter
        in_order = sorted(found.values(), key=lambda each: ROLES.index(each[1]))
        weights = [
            Weight(parameter, self._entry(parameter).name, role, self._made_at.get(maker) or NOWHERE)
            for parameter, role, maker in in_order
            if is_readable(parameter)
        ]
        if trained and len(weights) == len(found):  # with no optimizer, their roles can change at any time
            self._last.put(first, (ids, weights))
        return weights

    def newcomers(self, reach: Reach, *, trains: bool) -> list[Weight]:
        """The weights that are used here for the first time: by any call, or with `trains` by a step."""
        level = 2 if trains else 1
        trained = (each for optimizer in reach.optimizers.values() for each in optimizer.parameters)
        entries = map(self._entries.get, chain(reach.parameters.values(), trained))
        if all(entry and entry.uses >= level for entry in entries):
            return []
        new = [each for each in self.weights(reach) if self._entry(each.parameter).uses < level]
        for each in new:
            self._entry(each.parameter).uses = level
        return [each for each in new if each.role in (TRAINABLE, STATE)]

    def _entry(self, parameter: Any) -> _Entry:
        entry = self._entries.get(parameter)
        if entry is None:
            name = re.sub(r"Parameter[#$]\d+", "Parameter", parameter.name)  # releases number these apart
            self._names[name] += 1
            unique = f"{name} ({self._names[name]})" if self._names[name] > 1 else name
            entry = self._entries.put(parameter, _Entry(unique))
        return entry


def _own_parameters(optimizer: Any) -> Iterator[tuple[Any, str]]:
    shapes = [each.shape for each in optimizer.parameters]
    for group in vars(optimizer).values():
        is_slots = type(group).__name__ == "ParameterTuple" and [each.shape for each in group] == shapes
        yield from ((each, SLOT) for each in (group if is_slots else ()))
    yield from ((each, SETTING) for each in optimizer.get_parameters())


def match(ours: Sequence[tuple[str, object]], theirs: Sequence[tuple[str, object]]) -> dict[int, int]:
    """Pair (name, likeness) entries by name, and the rest in order where alike: releases rename layers."""
    places = {name: at for at, (name, _) in enumerate(theirs)}
    pairs = {at: places.pop(name) for at, (name, _) in enumerate(ours) if name in places}
    spare: dict[object, list[int]] = {}
    for at in reversed(places.values()):
        spare.setdefault(theirs[at][1], []).append(at)
    for at, (_, likeness) in enumerate(ours):
        if at not in pairs and likeness is not None and spare.get(likeness):
            pairs[at] = spare[likeness].pop()
    return dict(sorted(pairs.items()))
