"""Note how this command was called, for its result."""

import argparse
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import takewhile

from mscompat.base.redaction import Redactor
from mscompat.base.settings import Settings
from mscompat.protocol.events import printable
from mscompat.records.results import Stamp

# Each leaves out a part of what the command would otherwise compare.
_SELECTING = ("-k", "--only", "--suite", "--kind", "--used-by", "--exclude", "--steps")


@dataclass
class _CommandLine:
    words: Sequence[str] = ()
    started: datetime = field(default_factory=lambda: datetime.now(UTC))
    settings: Settings | None = None


_current = _CommandLine()


def note_command(words: Sequence[str]) -> None:
    vars(_current).update(vars(_CommandLine(list(words))))


def note_settings(settings: Settings) -> None:
    """They say what else must be hidden."""
    _current.settings = settings


def stamp() -> Stamp:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for option in _SELECTING:
        parser.add_argument(option, dest=option, action="append", nargs="?", default=[])
    given = vars(parser.parse_known_args(list(takewhile("--".__ne__, _current.words)))[0])
    pairs = ((option, str(value)) for option, values in given.items() for value in values)
    selecting = [
        word for pair in pairs if (pair[0], pair[1].strip().lower()) != ("--suite", "all") for word in pair
    ]
    hide = Redactor(_current.settings).text
    command, selection = (
        shlex.join(printable(hide(word)) for word in words)
        for words in (["mscompat", *_current.words], selecting)
    )
    return Stamp(command, _current.started.isoformat(timespec="seconds"), selection)
