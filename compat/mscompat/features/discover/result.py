"""The result of `discover`, as `--json` writes it."""

from msgspec import Struct

from mscompat.features.discover.outcomes import Symptom
from mscompat.records.results import Cause, Stamp, TargetInfo, Verdict


class CallGroup(Struct, kw_only=True):
    """Calls that differ for what seems to be one cause."""

    names: list[str]  # the public paths that have such a call, that of the reproducer first
    verdict: Verdict  # of the reproducer: changed, broke, crashed, flaky or fixed
    symptom: Symptom  # what differs in the reproducer
    changes: list[str] = []  # the ids of the known changes that explain it
    causes: list[Cause] = []  # those changes, described
    calls: int  # how many differ
    conditions: list[str] = []  # how the reproducer departs from an example, such as "0-d" or "gradient"
    reproducer: str = ""  # the path of the script
    script: str  # its text
    outputs: list[str]  # what its last call gave on each target
    needs_earlier_call: bool = False  # it differs only after another call in the same process


class Discovery(Struct, kw_only=True):
    format: int
    targets: list[TargetInfo]
    seed: int
    selection: str = ""  # the options that left names out, as they were typed
    groups: list[CallGroup] = []  # the silent ones first
    calls: int = 0  # that were made on each target, not counting repeats
    ran: int = 0  # of those, how many gave a result on at least one target
    exercised: list[str] = []  # the public paths of which some call gave a result
    unexercised: dict[str, list[str]] = {}  # for each reason, the paths that gave none
    not_run: dict[str, list[str]] = {}  # for each reason, the paths whose comparison was not finished
    set_aside: dict[str, int] = {}  # for each path, how many calls differed and did not repeat
    exit_code: int = 0
    stamp: Stamp | None = None  # its command, selection and date

    def validate(self) -> None:
        if len(self.targets) != 2 or any(len(each.outputs) != 2 or not each.names for each in self.groups):
            raise ValueError("it does not have two targets, and in each group a name and two outputs")
