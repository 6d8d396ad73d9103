"""How a change tells `mscompat discover` which of its generated calls it explains."""

from __future__ import annotations

import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import NamedTuple


class CallRule(NamedTuple):
    """It names no release: that comes from the change. Spaces separate the words of a field."""

    names: str  # paths from below `mindspore`, with `*` for any text
    # As the change arrives: values, not-finite, dtype, shape, layout, broke, crashed, flaky or fixed.
    symptoms: str
    # What the call must have. `a|b` is either, and `-a` is its absence. `features/discover/explaining.py` has
    # the words.
    traits: str = ""
    error: str = ""  # a pattern for "ErrorType: message", on the side where it fails

    def fits(self, name: str, symptom: str, traits: Collection[str], failure: str) -> bool:
        def holds(trait: str) -> bool:
            return trait[1:] not in traits if trait.startswith("-") else trait in traits

        return (
            symptom.replace(" ", "-") in self.symptoms.split()
            and any(fnmatchcase(name, each) for each in self.names.split())
            and all(any(map(holds, each.split("|"))) for each in self.traits.split())
            and bool(re.search(self.error, failure))
        )
