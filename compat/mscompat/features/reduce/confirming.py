"""Judge a program as `compare` does: the user's case first, and each reproducer before it is offered."""

import ast
import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import structs

from mscompat.base.redaction import Redactor
from mscompat.base.settings import Settings
from mscompat.cases.command import PYTHON, Command
from mscompat.cases.model import Case, Options
from mscompat.judge.judging import Comparers, own_words_of
from mscompat.judge.reruns import Runs, TargetPair
from mscompat.records.observation import Exited, Observation, ran, summarize
from mscompat.records.results import ACCEPTABLE, PairDetail, Verdict
from mscompat.targets.target import Target

_PATH = re.compile(r"(?<![\w.>/:-])~?(?:/[\w.+@-]+)+/")
_SHOWN_LINES, _SHOWN_CHARS = 40, 500


class Judgement(NamedTuple):
    pair: TargetPair
    verdict: Verdict
    detail: PairDetail

    @property
    def endings(self) -> list[Observation]:
        return [self.pair.before.first, self.pair.after.first]

    @property
    def seconds(self) -> float:
        return max(self.pair.before.seconds, self.pair.after.seconds)

    @property
    def steady(self) -> tuple[bool, bool]:
        """Whether each target has repeated itself."""
        return not self.pair.before.unsteady(), not self.pair.after.unsteady()

    @property
    def is_difference(self) -> bool:
        """Also if just one target is unlike itself and a seed is no cure, as when it reads freed memory."""
        if self.verdict != Verdict.FLAKY:
            return self.verdict in ACCEPTABLE
        unsteady = [each for each in (self.pair.before, self.pair.after) if each.unsteady()]
        return len(unsteady) == 1 and not unsteady[0].seed_helps

    def after_reruns(self) -> "Judgement":
        """The verdict of `compare`, which sets noise and rounding aside."""
        return Judgement(self.pair, *(self.pair.examine() or self.pair.verdict()))


def first_judgement(case: Case, targets: Sequence[Target], settings: Settings) -> Judgement:
    """From one run on each target."""
    shared = {"redactor": Redactor(settings), "own_words": own_words_of(targets)}
    comparers = Comparers(case, settings, shared)
    before, after = (Runs(case, each, comparers.of) for each in targets)
    for runs in (before, after):
        runs.extend_to(1)
    pair = TargetPair(before, after, comparers.of)
    return Judgement(pair, *pair.verdict())


def confirmed(
    script: str, options: Options, targets: Sequence[Target], settings: Settings
) -> tuple[Judgement, list[str]] | None:
    """Its judgement and its two outputs, if someone who runs it on each target sees a difference.

    `options` are those of the user's case. Its limits hold, but the script gets no variables and no data.
    """
    folder = targets[0].new_folder()
    path = folder / "reproducer.py"
    path.write_text(script, "utf-8")
    case = Command((PYTHON, path.name), folder, (folder,), path).case(str)
    case.options = structs.replace(options, env=None, data=())
    judgement = first_judgement(case, targets, settings).after_reruns()
    pairs = ((old, new) for old in judgement.pair.before.plain for new in judgement.pair.after.plain)
    shown = ([output_of(old), output_of(new)] for old, new in pairs)
    outputs = next((each for each in shown if each[0] != each[1]), None)
    return (judgement, outputs) if outputs and judgement.is_difference else None


def output_of(ending: Observation, printed: str | None = None) -> str:
    """What a script printed and how it failed, without this machine's folders."""
    if printed is None:
        printed = "\n".join(ending.stdout) if isinstance(ending, Exited) else ""
    lines = [each[:_SHOWN_CHARS] for each in printed.splitlines()]
    lines[_SHOWN_LINES:] = ["..."] if lines[_SHOWN_LINES:] else []
    return without_paths("\n".join(lines if ran(ending) else [*lines, summarize(ending)]))


def without_paths(text: str) -> str:
    return _PATH.sub(".../", text)


def is_private(script: str, redactor: Redactor) -> bool:
    """Whether it holds a secret, or the path of something on this machine."""
    constants = (each.value for each in ast.walk(ast.parse(script)) if isinstance(each, ast.Constant))
    return redactor.text(script) != script or any(
        isinstance(each, str) and _PATH.search(each) for each in constants
    )
