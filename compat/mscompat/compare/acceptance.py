"""Differences that the user has accepted, and entries that no longer hold."""

import hashlib
import json
from collections.abc import Sequence

from packaging.specifiers import SpecifierSet

from mscompat.compare.output_diff import FLOAT
from mscompat.records.observation import Exited, Observation, Returned, TimedOut, summarize
from mscompat.records.results import ACCEPTABLE, CaseResult, Verdict
from mscompat.records.values import Value
from mscompat.settings import Acceptance


def fingerprint(observation: Observation) -> str:
    """Name the behaviour in an observation whose noise is masked. Floats count to five digits."""
    essence: object
    match observation:
        case Returned(value):
            essence = ["returned", _rounded(value)]
        case Exited(0, stdout, stderr):
            lines = ["\n".join(stdout), "\n".join(stderr)]
            essence = [FLOAT.sub(lambda number: _round(float(number[0])), text) for text in lines]
        case TimedOut():
            essence = "timed out"
        case _:
            essence = summarize(observation)
    return hashlib.sha256(json.dumps(essence, sort_keys=True).encode()).hexdigest()[:8]


def apply_acceptances(
    result: CaseResult, entries: Sequence[Acceptance], releases: Sequence[str | None], prints: Sequence[str]
) -> None:
    """Mark the pairs that `entries` cover, and list the entries that this run contradicts.

    An entry claims that the releases in its range have its "after" behaviour, and that this is a change.
    """
    for entry in entries:
        versions = SpecifierSet(entry.versions, prereleases=True)
        in_range = [release is not None and release in versions for release in releases]
        matched, contradicted = False, None
        for at, (verdict, detail) in enumerate(zip(result.verdicts, result.details, strict=True)):
            if not in_range[at + 1] or verdict in (Verdict.NOT_RUN, Verdict.FLAKY):
                continue
            if verdict in ACCEPTABLE and detail.fingerprint == entry.difference:
                detail.accepted, matched = entry.reason, True
            elif not entry.difference.endswith(prints[at + 1]):
                contradicted = f"{releases[at + 1]} does not behave as the entry describes"
            elif verdict == Verdict.SAME and not in_range[at]:
                contradicted = f"{releases[at]} and {releases[at + 1]} do not differ"
        if contradicted and not matched:
            result.stale.append(stale_message(entry, contradicted))


def stale_message(entry: Acceptance, why: str) -> str:
    return f"the accept entry {entry.difference} ({entry.versions}) is stale: {why}; update or remove it"


def _rounded(value: Value) -> Value:
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    return {"float": _round(value)} if isinstance(value, float) else value


def _round(number: float) -> str:
    return f"{round(number, 6) + 0.0:.4e}"  # adding zero turns -0.0 into 0.0
