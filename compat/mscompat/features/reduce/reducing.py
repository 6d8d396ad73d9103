"""Reduce one case: judge it, find its origins, and make a reproducer for each."""

import dataclasses
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import islice

from mscompat.base.errors import EXIT_DIFFERENT, EXIT_INCOMPLETE, EXIT_INTERRUPTED, SetupError, UsageError
from mscompat.base.redaction import Redactor
from mscompat.cases.model import Case
from mscompat.features.reduce import from_source
from mscompat.features.reduce.bisecting import Extent, Finding, ReleaseSearch
from mscompat.features.reduce.confirming import Judgement, confirmed, first_judgement, is_private, output_of
from mscompat.features.reduce.draft import Draft
from mscompat.features.reduce.from_calls import drafts_of, is_of_the_program
from mscompat.features.reduce.result import Reduction, Reproducer, Unreduced
from mscompat.features.reduce.saving import ReproducerFolder
from mscompat.features.reduce.shrinking import Shrinker
from mscompat.features.reduce.smaller_inputs import has_users_values
from mscompat.features.reduce.straight_line import GRAPH_MODE
from mscompat.features.reduce.text import label_of
from mscompat.features.reduce.trying import (
    FIRST_TIMEOUT,
    DraftTester,
    ScriptRunner,
    Specimen,
    Symptom,
    failure_of,
    is_visible,
)
from mscompat.judge.arrays import tolerance_for
from mscompat.judge.judging import own_words_of
from mscompat.judge.origins.of_pair import lead_of
from mscompat.judge.origins.paired_logs import Blame
from mscompat.judge.origins.searching import FoundOrigin, Lead, OriginSearch
from mscompat.judge.verdicts import Comparer
from mscompat.records.observation import Exited, ran
from mscompat.records.results import DIFFERENT, FORMAT, Origin, Verdict
from mscompat.report.origins import headline_of, position_of
from mscompat.report.terminal import count
from mscompat.run.jobs import RunRequest
from mscompat.run.plan import refuse_uncopyable
from mscompat.targets.pool import TargetPool, open_targets
from mscompat.targets.pytest_suites import supply_pytest
from mscompat.targets.spec import TargetSpecs
from mscompat.targets.workspace import Workspace

MAX_REPRODUCERS = 10
_TRIED_ORIGINS, _TRIED_SHRINKS = 3, 3  # for one reproducer
_QUIET_SECONDS = 10
_TO_REDUCE = DIFFERENT | {Verdict.FIXED}
_OWN_CODE = "the difference lies in the project's own code"
_NOT_ALONE = "the calls there do not differ when a script makes them alone"

Fits = Callable[[Symptom], bool]  # whether a first draft shows the difference that is sought


@dataclass(frozen=True)
class ReduceRequest:
    run: RunRequest
    folder: ReproducerFolder
    extent: Extent
    seconds: float  # for shrinking one reproducer


def reduce_case(request: ReduceRequest, say: Callable[[str], None]) -> Reduction:
    run, cases = request.run, request.run.search.selection.cases
    if not run.search.pytest_suites:
        _the_one(cases)
    refuse_uncopyable(cases, run.settings.link)
    result = Reduction(format=FORMAT, case=cases[0].id, targets=[each.unstarted() for each in run.specs])
    try:
        with open_targets(TargetSpecs(run.specs, run.settings), say) as pool, ExitStack() as held:
            result.targets = [each.info for each in pool.confirm()]
            if run.search.pytest_suites:
                supply_pytest(pool, say)
                cases = run.search.with_tests(pool, [], say).cases
            if failed := [each.name for each in result.targets if each.error]:
                raise SetupError(f"{' and '.join(failed)} could not be set up")
            Reducer(request, _the_one(cases), pool, result, say, held).run()
        is_same = result.verdict == Verdict.SAME
        result.exit_code = EXIT_DIFFERENT if result.reproducers else 0 if is_same else EXIT_INCOMPLETE
    except SetupError as error:
        result.notes.append(str(error))
        result.exit_code = EXIT_DIFFERENT if result.reproducers else EXIT_INCOMPLETE
    except KeyboardInterrupt:
        result.exit_code = EXIT_INTERRUPTED
    request.folder.save(result, is_last=True)
    return result


def _the_one(cases: Sequence[Case]) -> Case:
    if len(cases) != 1:
        raise UsageError(
            f"reduce takes one case, and {len(cases):,} were found: name a command after `--`, "
            f"or choose one, as in `--only {cases[0].id}`"
        )
    return cases[0]


class Reducer:
    """`run` fills in the result as it goes."""

    def __init__(
        self,
        request: ReduceRequest,
        case: Case,
        pool: TargetPool,
        result: Reduction,
        say: Callable[[str], None],
        held: ExitStack,
    ) -> None:
        self._request, self._case, self._pool, self._result, self._say = request, case, pool, result, say
        self._settings, self._held = request.run.settings, held
        self._redactor, workspace = Redactor(self._settings), Workspace(pool.scratch, self._settings)
        self._targets = [pool.connect(each, workspace, captures=True) for each in pool.confirm()]
        self._findings: list[Finding] = []
        self._searched: set[tuple[int, int]] = set()  # where each search for origins had its focus
        self._last_said = 0.0
        result.case = case.id

    def run(self) -> None:
        result, run = self._result, self._request.run
        self._say("running it once on each target")
        judgement = self._noted(first_judgement(self._case, self._targets, self._settings))
        # Reruns of a large network can cost far more than the search, and a reproducer is proof enough.
        self._reduce_origins(judgement)
        if self._findings and all(map(ran, judgement.endings)):
            result.differences = []  # with no reruns, the first of them may be only rounding
        elif not self._findings and judgement.verdict != Verdict.SAME:
            self._say("running it again, to tell a difference from noise and rounding")
            judgement = self._noted(judgement.after_reruns())
            if judgement.verdict in _TO_REDUCE:
                self._reduce_origins(judgement)
        if judgement.verdict not in _TO_REDUCE:
            result.origins, result.unreduced, result.notes = [], [], []
            return
        has_failed = not all(map(ran, judgement.endings))
        shows_failure = any(any(each.specimen.symptom.failures) for each in self._findings)
        if not self._findings or (has_failed and not shows_failure):
            self._reduce_without_calls(judgement)
        releases = ReleaseSearch(run.specs, result.targets, self._settings, self._request.extent, self._say)
        if self._findings and releases.why_not:
            result.notes.append(releases.why_not)
        elif self._findings:
            releases.run(self._findings)

    def _noted(self, judgement: Judgement) -> Judgement:
        result, detail = self._result, judgement.detail
        result.verdict, result.reason, result.differences = (
            judgement.verdict,
            detail.reason,
            detail.differences,
        )
        return judgement

    def _reduce_origins(self, judgement: Judgement) -> None:
        lead = lead_of(judgement.pair, judgement.verdict)
        if lead is None and judgement.verdict == Verdict.FLAKY:  # the search gives the program a seed
            lead = Lead(judgement.seconds)
        if lead is None or (lead.step, lead.occurrence) in self._searched:
            return
        self._searched.add((lead.step, lead.occurrence))
        if lead.has_failed:  # perhaps in a stage of a dataset
            lead = dataclasses.replace(lead, has_other_data=True)
        search = OriginSearch(self._case, self._targets, self._settings, lead, say=self._say)
        try:
            search.run()
            self._result.origins, self._result.unreduced = search.origins, []
            self._result.notes = search.notes if search.found else []
            groups, tester = _distinct(search.found), self._tester()
            for group in groups[:MAX_REPRODUCERS]:
                self._reduce_group(group, tester)
            reason = f"one run makes at most {MAX_REPRODUCERS} reproducers"
            self._result.unreduced += [Unreduced(each[0].origin, reason) for each in groups[MAX_REPRODUCERS:]]
        finally:
            search.discard()

    def _reduce_group(self, group: list[FoundOrigin], tester: DraftTester) -> None:
        self._say(f"writing a script for {headline_of(group[0].origin)}")
        modes_differ = len({each.info.mode for each in self._targets}) > 1
        for found in group[:_TRIED_ORIGINS]:
            drafts = drafts_of(found.blame, found.logs, modes_differ)
            if self._reduce(drafts, tester, partial(_is_as_blamed, found.blame), found.origin):
                return
        first, reason = group[0], _NOT_ALONE
        if is_of_the_program(first.blame, first.logs):
            what = "hands MindSpore other values" if first.blame.kind == "outside" else "makes another call"
            reason = f"{_OWN_CODE}: on the other target it {what} at {position_of(first.origin)}"
        self._result.unreduced.append(Unreduced(first.origin, reason))

    def _reduce_without_calls(self, judgement: Judgement) -> None:
        """By the line that fails, and last of all by the program's own statements."""
        failures = tuple(map(failure_of, judgement.endings))
        for target, ending in zip(self._targets, judgement.endings, strict=True):
            if isinstance(ending, Exited) and ending.error:
                self._say(f"{target.info.name}: finding the line that fails")
                drafts = from_source.failing_line_drafts(self._case, target, judgement.seconds)
                if self._reduce(drafts, self._tester(), lambda found: found.failures == failures):
                    return self._forget_unreduced(is_failure=True)
        try:
            self._reduce_statements(failures)
        except from_source.NotStandalone as error:
            known = [each for each in self._result.unreduced if each.reason.startswith(_OWN_CODE)]
            if not known or any(failures):
                self._result.unreduced.append(Unreduced(None, str(error)))
        else:
            self._forget_unreduced(any(failures))

    def _forget_unreduced(self, is_failure: bool) -> None:
        """The one origin that no calls could show is what the last reproducer shows."""
        unreduced = self._result.unreduced
        alike = [each for each in unreduced if each.origin and (each.origin.kind == "error") == is_failure]
        if len(alike) == 1:
            unreduced.remove(alike[0])

    def _reduce_statements(self, failures: tuple[str, ...]) -> None:
        def fits(found: Symptom) -> bool:
            types = ([each.partition(":")[0] for each in pair] for pair in (found.failures, failures))
            return next(types) == next(types) or (all(failures) and not any(found.failures))

        self._say("no single call shows it, so trying the program's own statements")
        drafts = from_source.own_statements(self._case)
        if branches := from_source.reads_the_version(drafts[0]):
            releases = (str(each.info.release) for each in self._targets)
            drafts = [from_source.told_the_version(each, release) for release in releases for each in drafts]
        sets_variables = "environ" in drafts[0].body and not self._context  # some are read only at import
        for is_fresh in (False, True) if sets_variables else (False,):
            if self._reduce(drafts, self._tester(self._case.root, is_fresh), fits):
                return
        raise from_source.NotStandalone(
            f"{_OWN_CODE}, which reads MindSpore's version: that alone makes it differ"
            if branches and self._runs_alone(drafts[0])
            else "no logged call shows it, nor does the program when it has only MindSpore, NumPy and the "
            "standard library, and none of its data"
        )

    def _runs_alone(self, draft: Draft) -> bool:
        (attempt,) = self._tester(self._case.root).runners[0].run([draft.script(self._context)], False)
        return ran(attempt.ending)

    def _reduce(
        self, drafts: Iterable[Draft], tester: DraftTester, fits: Fits, origin: Origin | None = None
    ) -> bool:
        """Shrink the first draft that differs, and the next if nothing that can be offered comes of that."""
        tester.forget()
        examined = filter(None, map(tester.examine, drafts))
        fitting = (each for each in examined if fits(each.symptom) and not all(each.symptom.failures))
        for first in islice(fitting, _TRIED_SHRINKS):
            self._say("it differs; making it smaller")
            self._last_said, shrinker = time.monotonic(), Shrinker(tester, first, self._show_step)
            try:
                shrinker.run(self._request.seconds)
                for specimen, script in self._offerable(shrinker.steps):
                    if any(each.reproducer.script == script for each in self._findings):
                        return True
                    self._say("running it as a plain script on both targets")
                    if found := confirmed(script, self._case.options, self._targets, self._settings):
                        judgement, outputs = found
                        # Freed memory may hold the same in each fork, and yet not in each new process.
                        specimen.steady = judgement.steady if all(specimen.steady) else specimen.steady
                        reproducer = Reproducer(script=script, outputs=outputs, origin=origin)
                        reproducer.verdict = judgement.verdict
                        self._keep(reproducer, specimen, shrinker)
                        return True
            except KeyboardInterrupt:
                self._keep_unconfirmed(shrinker, origin)
                raise
        return False

    def _offerable(self, steps: list[Specimen]) -> Iterator[tuple[Specimen, str]]:
        """The smallest first. A new process may not do what a fork did, so two larger ones stand by."""
        fit = [each for each in steps if each.draft.stands_alone and is_visible(each.attempts)]
        for at in dict.fromkeys([len(fit) - 1, len(fit) // 2, 0]) if fit else ():
            draft, context = fit[at].draft, self._context
            # A second run must not meet the files of the first.
            if any(each.has_written for each in fit[at].attempts):
                draft = dataclasses.replace(draft, body=f"import os\nimport tempfile\n{draft.body}")
                context = [*context, "os.chdir(tempfile.mkdtemp())"]
            script = f"{self._heading}\n{draft.script(context)}"
            if not (is_private(script, self._redactor) or from_source.reads_the_version(draft)):
                yield fit[at], script

    def _keep_unconfirmed(self, shrinker: Shrinker, origin: Origin | None) -> None:
        for specimen, script in islice(self._offerable(shrinker.steps), 1):
            if all(each.reproducer.script != script for each in self._findings):
                outputs = [
                    self._redactor.text(output_of(each.ending, each.text)) for each in specimen.attempts
                ]
                reproducer = Reproducer(script=script, outputs=outputs, origin=origin)
                reproducer.notes.append(
                    "it differed in forks of both targets, but was not run in new processes"
                )
                self._keep(reproducer, specimen, shrinker)

    def _keep(self, reproducer: Reproducer, specimen: Specimen, shrinker: Shrinker) -> None:
        reproducer.has_users_code, reproducer.is_unsteady = specimen.draft.is_users, not all(specimen.steady)
        reproducer.has_users_values = has_users_values(specimen.draft)
        if not shrinker.is_finished:
            reproducer.notes.append(
                "it might have become smaller with more time, which --shrink-seconds gives"
            )
        first = next(each for each in shrinker.steps if each.draft.stands_alone)
        self._findings.append(Finding(reproducer, specimen, first, shrinker.tester))
        # If the program fails, that is what its verdict is about.
        self._findings.sort(key=lambda each: not any(each.specimen.symptom.failures))
        self._result.reproducers = [each.reproducer for each in self._findings]
        self._request.folder.save(self._result)

    def _show_step(self, specimen: Specimen) -> None:
        if time.monotonic() > self._last_said + _QUIET_SECONDS:
            self._last_said, draft = time.monotonic(), specimen.draft
            lines, values = len(draft.body.splitlines()), sum(each.size for each in draft.inputs.values())
            self._say(f"down to {count(lines, 'line')} and {count(values, 'value')}")

    def _tester(self, root: str = "", is_fresh: bool = False) -> DraftTester:
        """Its targets have workspaces of their own, so that both can run at once."""
        devices = (each.info.device for each in self._targets)
        tolerance = tolerance_for(self._case.options, self._settings, *devices, is_unmeasured=True)
        # No reruns are made to find a draft's noise. The reproducer's own verdict has them.
        comparer = Comparer(tolerance, self._redactor, own_words_of(self._targets), guesses_noise=True)
        timeout = self._case.options.timeout or FIRST_TIMEOUT
        runners = [ScriptRunner(each, root, is_fresh, timeout) for each in self._pool.targets()]
        return self._held.enter_context(closing(DraftTester(runners, comparer, self._context)))

    @property
    def _context(self) -> list[str]:
        """What both targets were asked for, and a script must ask for itself."""
        old, new = (each.info for each in self._targets)
        is_chosen = old.device != "CPU" or any(each.asked_device for each in self._targets)
        device = (
            [f"ms.set_context(device_target={old.device!r})"]
            if old.device == new.device and is_chosen
            else []
        )
        return device + ([GRAPH_MODE] if old.mode == new.mode == "graph" else [])

    @property
    def _heading(self) -> str:
        infos = [each.info for each in self._targets]
        heading = f"# This differs between {label_of(infos, 0)} and {label_of(infos, 1)}."
        differing = {
            "device_target": infos[0].device != infos[1].device,
            "mode": infos[0].mode != infos[1].mode,
        }
        if chosen := [f"{name}=..." for name, differs in differing.items() if differs]:
            heading += f"\n# Choose with ms.set_context({', '.join(chosen)}), right after the imports."
        return heading


def _distinct(found: Sequence[FoundOrigin]) -> list[list[FoundOrigin]]:
    """A fault in one kind of layer or operator shows wherever that is used, and needs one reproducer."""
    groups: dict[tuple[object, ...], list[FoundOrigin]] = {}
    for each in found:
        origin = each.origin
        is_of_operator = origin.operator and origin.kind != "weights"
        key = origin.kind, origin.pass_, origin.operator if is_of_operator else origin.type
        groups.setdefault(key, []).append(each)
    return list(groups.values())


def _is_as_blamed(blame: Blame, found: Symptom) -> bool:
    if blame.kind == "error" or (blame.trial and blame.trial.error):
        return bool(found.failures[blame.side])
    gap = blame.gap.gap if blame.gap else None
    # Other inputs give another gap, but one that is far narrower is only rounding.
    is_wide = not (gap and blame.gap) or (
        found.share >= min(blame.gap.share / 100, 1e-3) and found.size >= min(gap.size / 100, 1e-4)
    )
    return is_wide and not any(found.failures)
