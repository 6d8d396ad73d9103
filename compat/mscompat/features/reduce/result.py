"""The result of `reduce`, as `--json` writes it."""

from typing import Literal

from msgspec import Struct

from mscompat.records.results import Difference, Origin, Stamp, TargetInfo, Verdict

# "old" and "new": as on the target with the earlier and the later release. "other": unlike both.
# "fails": with an error that neither target has, which says nothing of the difference.
Behaviour = Literal["old", "new", "other", "fails", "skipped"]


class ReleaseTrial(Struct):
    """What a reproducer does on one published release."""

    release: str
    # old or new (as on the earlier or the later target), other (unlike both), fails (in its own way), skipped
    behaviour: Behaviour
    detail: str = ""  # what it gave, if that is neither old nor new; or why it was skipped


class Reproducer(Struct, kw_only=True):
    path: str = ""  # of the script
    bug_report: str = ""  # the path of the report beside it
    script: str  # its text
    outputs: list[str]  # what it printed on each target, and how it failed
    origin: Origin | None = None  # that it shows; None if it comes from a failing line or from statements
    # its verdict as a plain script; None if an interruption left it run only in forks of the two targets
    verdict: Verdict | None = None
    is_unsteady: bool = False  # one target does not repeat itself on it
    has_users_values: bool = False  # some of its arrays hold numbers from the program, perhaps rounded
    has_users_code: bool = False  # its lines are what is left of the program's own
    # the first published release on which it is not as on the earlier target
    first_release: str | None = None
    reverted_in: str | None = None  # the first release after that on which it is as before
    releases: list[ReleaseTrial] = []  # the oldest first
    notes: list[str] = []


class Unreduced(Struct):
    """A difference for which no reproducer was found."""

    origin: Origin | None  # None if it has no known origin
    reason: str


class Reduction(Struct, kw_only=True):
    format: int
    reproducer: str | None = None  # the path of the first reproducer; None if there is none
    first_release: str | None = None  # that of the first reproducer
    reverted_in: str | None = None  # that of the first reproducer
    case: str  # the id of the command or the case
    targets: list[TargetInfo]
    # of the case itself. If an origin gave a reproducer at once, it rests on one run on each target
    verdict: Verdict = Verdict.NOT_RUN
    reason: str = ""  # for that verdict
    differences: list[Difference] = []  # the first ten; none if no reruns have set rounding aside
    # all that were found. Those of one kind of layer or operator share a reproducer
    origins: list[Origin] = []
    reproducers: list[Reproducer] = []
    unreduced: list[Unreduced] = []
    notes: list[str] = []
    written: dict[str, str] = {}  # the SHA-256 of each script and report, by which a later run knows its own
    exit_code: int = 0
    stamp: Stamp | None = None  # its command, selection and date

    def validate(self) -> None:
        if len(self.targets) != 2 or any(len(each.outputs) != 2 for each in self.reproducers):
            raise ValueError("it does not have two targets, and an output from each")
