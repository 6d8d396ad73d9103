"""Find the layers and operators behind a trace's divergence."""

from mscompat.cases.observer import Conditions
from mscompat.features.trace.drift_check import DriftCheck
from mscompat.features.trace.result import Trace
from mscompat.judge.origins.of_pair import has_other_data
from mscompat.judge.origins.searching import Lead, OriginSearch
from mscompat.records.observation import TimedOut

_KIND_OF_REPLAY = {"data": ("data", "outside"), "init": ("weights",)}


def find_origins(first_runs: DriftCheck, result: Trace) -> None:
    runner, runs, found = first_runs.runner, (first_runs.ours, first_runs.theirs), result.first_divergence
    request = runner.request
    assert found
    if any(isinstance(run.ending, TimedOut) for run in runs):
        return
    is_other_data = "data" not in request.replay and has_other_data(*(run.ending for run in runs))
    lead = Lead(max(run.seconds for run in runs), found.step, has_other_data=is_other_data)
    conditions = Conditions(seed=request.seed, no_dropout=request.no_dropout)
    case = runner.case_within(request.seconds)
    search = OriginSearch(case, runner.targets, request.settings, lead, conditions, runner.say)
    try:
        search.run()
    finally:
        # The user has asked to look past what is replayed.
        passed_over = {kind for each in request.replay for kind in _KIND_OF_REPLAY[each]}
        found.origins = [each for each in search.origins if each.kind not in passed_over]
        found.layers, result.notes = search.layers, result.notes + search.notes
        runner.count += len(search.endings)
        search.discard()
    if found.origins:  # that a script uses something is no longer enough to suspect a change to it
        fitting = {change for each in found.origins for change in each.suspects}
        is_vague = any(each.kind in ("data", "weights", "error") for each in found.origins)
        found.suspects = [each for each in found.suspects if is_vague or each in fitting]
