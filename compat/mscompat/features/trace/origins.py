"""Find the layers and operators behind a trace's divergence."""

from msgspec.structs import replace

from mscompat.cases.observer import Conditions
from mscompat.features.trace.drift_check import DriftCheck
from mscompat.features.trace.result import Divergence, Trace
from mscompat.judge.origins.of_pair import has_other_data
from mscompat.judge.origins.searching import Lead, OriginSearch, unsettled_jump
from mscompat.records.observation import TimedOut

_KIND_OF_REPLAY = {"data": ("data", "outside"), "init": ("weights",)}


def find_origins(first_runs: DriftCheck, result: Trace, excused: Divergence | None) -> None:
    """`excused` is a large gap that nudges explain. It is a divergence after all, if it has an origin."""
    runner, runs = first_runs.runner, (first_runs.ours, first_runs.theirs)
    request, found = runner.request, result.first_divergence or excused
    # A target that differs from itself under a fixed seed has a fault of its own, and that has an origin too.
    # Garbage may repeat by chance, so a seed is not trusted to cure what first shows in an update.
    is_own_fault = bool(result.unseeded and (not result.seed_helps or result.unseeded.stage == "update"))
    if result.unseeded and is_own_fault:
        found = replace(result.unseeded)
    # For an excused gap, the search is a part of the verdict, so `--no-origins` does not turn it off.
    if not found or not (request.settings.origins or found is excused):
        return
    if any(isinstance(run.ending, TimedOut) for run in runs):
        if found is excused:
            result.incomplete = result.incomplete or unsettled_jump(
                found.step, "a run reached its time limit"
            )
        return
    is_other_data = "data" not in request.replay and has_other_data(*(run.ending for run in runs))
    lead = Lead(
        max(run.seconds for run in runs),
        found.step,
        has_other_data=is_other_data,
        has_failed=found.kind == "failure",
    )
    conditions = Conditions(seed=request.seed, no_dropout=request.no_dropout)
    case = runner.case_within(request.seconds)
    search = OriginSearch(case, runner.targets, request.settings, lead, conditions, runner.say)
    try:
        search.run()
    finally:
        # The user has asked to look past what is replayed.
        passed_over = {kind for each in request.replay for kind in _KIND_OF_REPLAY[each]}
        found.origins = [each for each in search.origins if each.kind not in passed_over]
        found.layers = search.layers
        result.notes += search.notes if found is not excused or found.origins else []
        runner.count += len(search.endings)
        search.discard()
    if search.has_faulty_call:
        result.first_divergence = found
    elif found is excused and search.shortfall:
        result.incomplete = result.incomplete or unsettled_jump(found.step, search.shortfall)
    if found is excused and result.first_divergence:
        result.drift, result.last_agreed_step = None, max(found.step - 1, 0)
    if found.origins:  # that a script uses something is no longer enough to suspect a change to it
        fitting = {change for each in found.origins for change in each.suspects}
        suspects = sorted(fitting) if is_own_fault else found.suspects  # no cause was looked for in that case
        found.suspects = [each for each in suspects if found.kind == "failure" or each in fitting]
    for origin in found.origins:
        origin.suspects = [each for each in origin.suspects if each not in found.changes]
