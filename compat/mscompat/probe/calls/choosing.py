"""Choose which of a program's outermost calls to follow, so that a long run costs no more than a short one.

The first run chooses. Later runs follow the calls that it followed.
"""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from mscompat.protocol.calls import CallLog, CallWriter, LoggedCall
from mscompat.protocol.job import Following

# Up to these, every call is followed. Past them: the first from each line, and those near the focus.
_EASY_CALLS, _EASY_BYTES = 600, 128 << 20
_EASY_CALLS_OF_TRAINING = (
    200  # each costs three times as much, with its gradients, and each step repeats them
)
_PER_STEP = 2  # calls from one line, near the focus
MAX_CALLS = 300_000
_PATIENCE = 20  # times `Following.seconds`, for a run that does not come to its focus


class Chooser:
    def __init__(self, following: Following, writer: CallWriter, first: CallLog | None) -> None:
        self._following, self._writer, self._began = following, writer, time.monotonic()
        self._counts: Counter[str] = Counter()  # by place
        self._steps_at: Counter[str] = Counter()  # how many gradients one call at each place computes
        self._steps = 0
        self._followed_in_step: Counter[tuple[int, str]] = Counter()
        self._is_past_focus = not (following.step or following.occurrence)
        self._first = first
        roots = (
            [call for call in first.calls if call.parent is None and call.kind != "stage"] if first else []
        )
        self._roots, self._next = roots, 0  # and the one after the last that found a partner
        self._positions = {call.number: at for at, call in enumerate(roots)}
        self._partners = {call.key: call for call in roots}
        self._first_places = {call.key.rpartition(" #")[0] for call in roots}
        # The first run's last call that this run needs, if it need not run to its end.
        is_cut = bool(first and first.remarks.get("stopped"))
        last = max(following.awaited, default=len(first.calls) if first and is_cut else -1)
        self._last = next((call for call in reversed(roots) if call.number <= last), None)
        self._is_done = False

    def key_of(self, place: str) -> str:
        """Count a call at this place, and name it."""
        self._counts[place] += 1
        self._steps += self._steps_at[place]
        return f"{place} #{self._counts[place]}"

    def note_gradient(self, place: str) -> None:
        """A followed call at this place computes a gradient."""
        if self._counts[place] == 1:
            self._steps_at[place] += 1
            self._steps += 1

    def partner_of(self, key: str, name: str) -> LoggedCall | None:
        """A program that branches on the release may make the same call on another line."""
        partner = self._partners.get(key)
        if partner is None and self._next < len(self._roots):
            following = self._roots[self._next]
            is_elsewhere = following.key.rpartition(" #")[0] not in self._counts
            partner = following if is_elsewhere and following.name == name else None
        if partner:
            self._next = self._positions[partner.number] + 1
            self._is_done |= partner is self._last
        return partner

    @contextmanager
    def following(self) -> Iterator[None]:
        """Followed calls are slow, and their time is not the program's."""
        began = time.monotonic()
        try:
            yield
        finally:
            self._began += time.monotonic() - began

    def follows(self, place: str, key: str, calls: int) -> bool:
        """`calls` have been followed so far."""
        if not self.has_room(calls):
            return False
        easy_calls = _EASY_CALLS_OF_TRAINING if self._following.step else _EASY_CALLS
        is_easy = calls < easy_calls and self._writer.stored_bytes < _EASY_BYTES
        if self._first and (place in self._first_places or not is_easy):
            return key in self._partners or (self._counts[place] == 1 and place not in self._first_places)
        return self._is_near_focus(place) or self._counts[place] == 1 or is_easy

    def has_room(self, calls: int) -> bool:
        return calls < MAX_CALLS and self._writer.stored_bytes < self._following.max_bytes

    def should_stop(self) -> bool:
        """Asked before each outermost call."""
        limit, elapsed = self._following.seconds, time.monotonic() - self._began
        if self._first:
            return self._is_done or elapsed > 2 * _PATIENCE * limit
        return elapsed > (limit if self._is_past_focus else _PATIENCE * limit)

    @property
    def has_covered_focus(self) -> bool:
        return self._is_done if self._first else self._is_past_focus

    def _is_near_focus(self, place: str) -> bool:
        """The call before a difference counts too: it may be what makes the next one differ."""
        step, occurrence, count = self._following.step, self._following.occurrence, self._counts[place]
        self._is_past_focus |= self._steps > step or (self._steps == step and 0 < occurrence < count)
        if not step - 1 <= self._steps <= step:
            return False
        # After the last step of a training comes its evaluation, which may be long.
        self._followed_in_step[self._steps, place] += 1
        return (
            self._followed_in_step[self._steps, place] <= _PER_STEP or occurrence - 1 <= count <= occurrence
        )
