"""Find the real cause in a MindSpore error message, below its banner."""

import re

_SECTION = re.compile(r"^-{10,}\n- ([^:\n]+):.*\n-{10,}$", re.MULTILINE)
_MAX_CHARS = 500


def real_cause(message: str) -> str:
    headline, *rest = _SECTION.split(message)
    sections = dict(zip(rest[::2], rest[1::2], strict=True))
    cause = sections.get("Python Call Stack") or sections.get("Dataset Pipeline Error Message") or headline
    if "Traceback (most recent call last):" in cause:
        lines = cause.rpartition("Traceback (most recent call last):")[2].splitlines()
        cause = " ".join(line for line in lines if not line.startswith(" ")).strip() or cause
    cause = " ".join(cause.split()).removeprefix("[ERROR] ")
    return cause if len(cause) <= _MAX_CHARS else cause[: _MAX_CHARS - 3] + "..."
