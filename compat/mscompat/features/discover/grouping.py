"""Sort the disagreements by their cause: a known change, or else what they have in common."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from mscompat.features.discover.outcomes import masked, verdict_of
from mscompat.features.discover.surface import stem_of
from mscompat.features.discover.sweeping import Disagreement
from mscompat.records.results import Verdict

# MindSpore handles these in one place for all operators, so a change to one shows under many names.
_SHARED_EDITS = {"0-d", "mixed dtypes", "Python scalar", "NumPy scalar", "empty"}
_OPERATOR = re.compile(r"(?:[Pp]rimitive ?\[|[Oo]perator ?\[|For '|calling )(\w+)")
Key = tuple[object, ...]


@dataclass
class Cluster:
    changes: tuple[str, ...]
    members: list[Disagreement]  # the simplest first


def clusters_of(
    disagreements: Iterable[Disagreement], explain: Callable[[Disagreement], tuple[str, ...]]
) -> list[Cluster]:
    grouped: dict[Key, Cluster] = {}
    simplest: dict[Key, list[tuple[set[str], Key]]] = defaultdict(list)
    for each in sorted(disagreements, key=_complexity):
        changes, features, stem = explain(each), _features(each), stem_of(each.call.name)
        if changes:
            key: Key = changes
        elif not each.is_repeated:
            key = "order", stem
        else:
            # A call that varies a differing one still further has the same cause.
            error = masked(each.failure) if each.symptom == "broke" else ""
            known = simplest[stem, verdict_of(each.symptom), error]
            key = next((key for fewer, key in known if fewer <= features), ())
            if not key:
                key = (error, *_scope_of_failure(each, features)) if error else _own_key(each, features)
                known.append((features, key))
        grouped.setdefault(key, Cluster(changes, [])).members.append(each)
    return list(grouped.values())


def _scope_of_failure(each: Disagreement, features: set[str]) -> list[str]:
    """All operators word their refusals alike, so the wording alone does not show one cause."""
    if shared := features & {*_SHARED_EDITS, "names"}:
        return sorted(shared)
    named = _OPERATOR.search(each.failure)  # a layer fails in the operator that it calls
    return [stem_of(named[1] if named else each.call.name)]


def _own_key(each: Disagreement, features: set[str]) -> Key:
    shared, verdict = features & _SHARED_EDITS, verdict_of(each.symptom)
    if verdict == Verdict.FIXED:  # nobody has to act on these, so they are sorted coarsely
        return verdict, *sorted(features)[:1]
    if shared and verdict == Verdict.CHANGED:
        return each.symptom, each.call.form, *sorted(shared)
    return verdict, stem_of(each.call.name), "gradient" in features


def _features(each: Disagreement) -> set[str]:
    form = "gradient" if each.call.form == "squared" else each.call.form
    return {*each.call.edits, form} - {"plain", "example"}


def _complexity(each: Disagreement) -> tuple[object, ...]:
    """A silent change stands for its group before an error does, and a function before a primitive."""
    call, order = each.call, list(Verdict).index(verdict_of(each.symptom))
    return not each.is_repeated, order, len(_features(each)), call.kind == "class", len(call.code), call.code
