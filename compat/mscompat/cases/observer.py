"""What a case can be observed on, and the conditions under which it can be run."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields

from mscompat.cases.model import Case
from mscompat.protocol.job import CaptureOptions, Listing, ShimChoice
from mscompat.records.observation import Observation
from mscompat.records.results import Execution, FailedAt, TargetInfo
from mscompat.records.usage import Usage


@dataclass(frozen=True, kw_only=True)
class Conditions(CaptureOptions):
    """How one run differs from a plain one. The capture carries out the fields that are inherited."""

    attempt: int = 0  # attempts take turns between two hash seeds
    older_instructions: bool = False
    other_cores: bool = False
    shims: ShimChoice | None = None  # in place of the target's own
    release: str | None = None  # for the reference: the release to model, in place of its own
    imports_mindspore: bool = True
    counts_coverage: bool = False
    keeps_log: bool = False  # if it fails
    listing: Listing | None = None

    @property
    def capture(self) -> CaptureOptions:
        return CaptureOptions(**{each.name: getattr(self, each.name) for each in fields(CaptureOptions)})


PLAIN = Conditions()


class Observer(ABC):
    """A running target, or the goldens of one."""

    info: TargetInfo
    can_vary = False  # whether conditions other than `attempt` have any effect
    own_words: Mapping[str, str] = {}  # its versions and paths, each with its placeholder
    asked_device: str | None = None  # `info` has the device that it really has
    last_execution: Execution | None = None
    last_failed_at: FailedAt | None = None  # if the last run failed, and was to keep its log
    last_usage: Usage | None = None  # if the last run was timed

    @abstractmethod
    def observe(self, case: Case, conditions: Conditions = PLAIN) -> Observation: ...

    def guesses_noise(self, case: Case) -> bool:
        """Whether it is a golden that was recorded with no experiment to find its noise."""
        return False

    def close(self) -> None:  # noqa: B027
        """Let go of any connection. It can still be used afterwards."""
