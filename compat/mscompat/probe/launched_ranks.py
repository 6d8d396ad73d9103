"""Wait for the ranks that a launcher leaves running.

msrun without `--join`, and a script that starts each rank with `&`, end before their work does.
"""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress

from mscompat.probe import cleanup

_START_SECONDS = 0.5  # for what a launcher has just started to become Python
_LAST_WORDS_SECONDS = 2  # for the other ranks, once one has failed. They might wait for it for ever


class LaunchedRanks:
    """Make one in the supervisor, which adopts orphans, when the launcher has ended well."""

    def __init__(self) -> None:
        self._began, self._known = time.monotonic(), set[int]()
        self._status, self._failed_at = 0, 0.0

    def exit_status(self) -> int | None:
        """Of the first rank that failed, or else 0. None while there is more to wait for."""
        now = time.monotonic()
        try:
            while (ending := os.waitpid(-1, os.WNOHANG))[0]:
                if ending[0] in self._known and ending[1] and not self._status:
                    self._status, self._failed_at = os.waitstatus_to_exitcode(ending[1]), now
        except ChildProcessError:
            return self._status
        descendants = cleanup.descendants()
        self._known.update(filter(_is_a_rank, descendants - self._known))
        if self._status and now > self._failed_at + _LAST_WORDS_SECONDS:
            return self._status
        return None if descendants & self._known or now < self._began + _START_SECONDS else self._status


def _is_a_rank(pid: int) -> bool:
    """msrun's scheduler and its `tail` have a rank among their variables too."""
    with suppress(OSError), open(f"/proc/{pid}/environ", "rb") as file:
        variables = dict(os.fsdecode(each).partition("=")[::2] for each in file.read().split(b"\0"))
        role = variables.get("MS_ROLE")
        has_rank = role == "MS_WORKER" or (not role and variables.get("RANK_ID") != os.environ.get("RANK_ID"))
        return has_rank and os.path.samefile(f"/proc/{pid}/exe", sys.executable)
    return False
