"""`discover`, from the request to the result: sweep the names in batches, and then confirm each group."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import msgspec

from mscompat.base.cache import cache_home
from mscompat.base.errors import EXIT_DIFFERENT, EXIT_INCOMPLETE, EXIT_INTERRUPTED, SetupError, UsageError
from mscompat.base.files import locked
from mscompat.cases.model import Case
from mscompat.features.discover.confirming import Confirmed, Suspect
from mscompat.features.discover.explaining import explainer
from mscompat.features.discover.grouping import Cluster, clusters_of
from mscompat.features.discover.outcomes import verdict_of
from mscompat.features.discover.reproducers import script_of
from mscompat.features.discover.result import CallGroup, Discovery
from mscompat.features.discover.running import SERVERS, digest_of, surface_of
from mscompat.features.discover.surface import Member, OperatorSurface, families_of, stem_of
from mscompat.features.discover.sweeping import Batch, Disagreement
from mscompat.features.discover.worker import DiscoveryWorker, WorkAnswer, WorkOrders, answer_to
from mscompat.judge.known_causes import cause_of
from mscompat.probe.cleanup import remove_tree
from mscompat.records.results import DIFFERENT, FORMAT, Verdict
from mscompat.run.execution import Progress, execute
from mscompat.run.plan import Plan
from mscompat.targets.machine import local_name
from mscompat.targets.pool import TargetPool, open_targets
from mscompat.targets.spec import TargetSpecs

_BATCHES = 80  # so that a process has some thirty names, and its start is a small part of its time
_MOST_SUSPECTS = 4  # of one group


@dataclass(frozen=True)
class DiscoverRequest:
    specs: TargetSpecs
    is_selected: Callable[[str], bool]  # of a path from below `mindspore`
    selection: str
    seed: int
    workers: int | None
    journal: Path | None  # a folder that is kept


def discover(request: DiscoverRequest, progress: Progress) -> Discovery:
    targets = [each.unstarted() for each in request.specs.specs]
    result = Discovery(format=FORMAT, targets=targets, seed=request.seed, selection=request.selection)
    try:
        with open_targets(request.specs, progress.say, SERVERS) as pool:
            result.targets = [each.info for each in pool.confirm()]
            if not any(each.error for each in result.targets):
                _Discoverer(request, pool, progress, result).run()
    except KeyboardInterrupt:
        result.exit_code = EXIT_INTERRUPTED
    is_different = any(each.verdict in DIFFERENT for each in result.groups)
    is_incomplete = result.not_run or not result.exercised
    result.exit_code = result.exit_code or (
        EXIT_DIFFERENT if is_different else EXIT_INCOMPLETE if is_incomplete else 0
    )
    return result


class _Discoverer:
    def __init__(
        self, request: DiscoverRequest, pool: TargetPool, progress: Progress, result: Discovery
    ) -> None:
        self._request, self._pool, self._progress, self._result = request, pool, progress, result
        surfaces = []
        for target in pool.targets():
            with closing(target):
                surfaces.append(surface_of(target))
        self._old, self._new = ({each.path: each for each in surface.members} for surface in surfaces)
        self._identities = list(self._identify(surfaces))
        own = digest_of(self._identities, request.seed, request.selection)
        self._folder = request.journal or cache_home() / "discover" / own
        # Of each path that is called, itself included.
        self._aliases: dict[str, list[str]] = defaultdict(list)
        self._history: dict[str, list[str]] = {}
        self._set_aside: Counter[str] = Counter()

    def run(self) -> None:
        batches = self._batches()
        self._folder.mkdir(parents=True, exist_ok=True)
        with locked(self._folder, on_wait=_refuse_second_run):
            if any(self._folder.iterdir()):
                self._progress.say(f"going on from the journal in {self._folder}")
            disagreements = self._sweep(batches)
            self._confirm(clusters_of(disagreements, explainer(*self._result.targets)))
            if not (self._request.journal or self._result.exit_code or self._result.not_run):
                remove_tree(str(self._folder))
        self._result.set_aside = {_public(name): calls for name, calls in sorted(self._set_aside.items())}

    def _identify(self, surfaces: list[OperatorSurface]) -> Iterator[str]:
        """A journal holds only for one build on one machine. Two equal targets must still both be run."""
        seen: Counter[str] = Counter()
        for spec, info, surface in zip(
            self._request.specs.specs, self._result.targets, surfaces, strict=True
        ):
            setting = info.release, info.location, info.dependencies, info.device, info.mode, dict(spec.env)
            identity = digest_of(setting, surface.stamp, local_name())
            seen[identity] += 1
            yield f"{identity}-{seen[identity]}"

    def _batches(self) -> dict[int, Batch]:
        old, new, selected = self._old, self._new, False
        families = families_of([*old.values(), *new.values()])
        grouped: dict[int, list[tuple[Member, Member]]] = defaultdict(list)
        for path in filter(self._request.is_selected, old | new):
            selected = True
            if path not in old or path not in new:
                owner = self._result.targets[path in new].name
                self._leave_out(f"only {owner} has it, which `mscompat api` reports", [path])
            elif why := old[path].left_out or new[path].left_out:
                self._leave_out(why, [path])
            elif (first := old[path].same_as) == new[path].same_as and first in self._aliases:
                self._aliases[first].append(path)
            else:
                self._aliases[path].append(path)
                grouped[zlib.crc32(stem_of(path).encode()) % _BATCHES].append((old[path], new[path]))
        if not selected:
            raise UsageError(f"no operator or layer fits {self._request.selection}")
        return {number: self._batch(members, families) for number, members in sorted(grouped.items())}

    def _batch(self, members: list[tuple[Member, Member]], families: dict[str, list[str]]) -> Batch:
        relatives = {each.path: families[stem_of(each.path)] for each, _ in members}
        wanted = dict.fromkeys(path for paths in relatives.values() for path in paths)
        old, new = (
            [path for path in wanted if path in side and not side[path].left_out]
            for side in (self._old, self._new)
        )
        relatives = {path: families.get(stem_of(path), [path]) for path in wanted} | relatives
        return Batch(self._request.seed, members, relatives, (old, new), str(self._result.targets[1].device))

    def _sweep(self, batches: dict[int, Batch]) -> list[Disagreement]:
        self._progress.say(f"trying {sum(map(len, self._aliases.values()))} names")
        result, disagreements = self._result, []
        orders = [WorkOrders(self._journals(number), batch) for number, batch in batches.items()]
        names = [[each.path for each, _ in batch.members] for batch in batches.values()]
        for paths, answer in self._answers("names", orders, names):
            swept = answer.swept
            assert swept
            result.calls, result.ran = result.calls + swept.calls, result.ran + swept.ran
            for path in paths:
                if path in swept.unexercised:
                    self._leave_out(swept.unexercised[path], self._aliases[path])
                else:
                    result.exercised += map(_public, self._aliases[path])
            disagreements += swept.disagreements
            self._history |= swept.history
            self._set_aside.update(swept.unsteady)
        result.exercised.sort()
        return disagreements

    def _confirm(self, clusters: list[Cluster]) -> None:
        if not clusters:
            return
        self._progress.say(f"confirming and shrinking {len(clusters)} groups of calls that differ")
        orders = []
        for cluster in clusters:
            suspects = list(self._suspects(cluster))
            orders.append(WorkOrders(self._journals(digest_of(suspects[0].call.code)), suspects=suspects))
        names = [list(dict.fromkeys(each.call.name for each in cluster.members)) for cluster in clusters]
        by_names = {id(paths): cluster for paths, cluster in zip(names, clusters, strict=True)}
        for paths, answer in self._answers("group", orders, names):
            cluster = by_names[id(paths)]
            if answer.confirmed:
                self._result.groups.append(self._group(cluster, answer.confirmed))
            else:
                self._set_aside.update(each.call.name for each in cluster.members)
        self._result.groups.sort(
            key=lambda each: (list(Verdict).index(each.verdict), -each.calls, each.names)
        )

    def _suspects(self, cluster: Cluster) -> Iterator[Suspect]:
        """The simplest call of each name first, as one name may be unsteady for a reason of its own."""
        turns: Counter[str] = Counter()

        def turn(each: Disagreement) -> int:
            turns[each.call.name] += 1
            return turns[each.call.name]

        for each in sorted(cluster.members, key=turn)[:_MOST_SUSPECTS]:
            history = self._history[each.call.name]
            yield Suspect(each.call, history[: history.index(each.call.code)])

    def _group(self, cluster: Cluster, found: Confirmed) -> CallGroup:
        call, targets, (before, after) = found.call, self._result.targets, found.outcomes
        called = dict.fromkeys([call.name, *sorted({each.call.name for each in cluster.members})])
        return CallGroup(
            names=[_public(alias) for name in called for alias in self._aliases[name]],
            verdict=verdict_of(found.symptom),
            symptom=found.symptom,
            changes=list(cluster.changes),
            causes=[cause_of(change, *(each.release for each in targets)) for change in cluster.changes],
            calls=len(cluster.members),
            conditions=[
                each for each in dict.fromkeys([*call.edits, call.form]) if each not in ("plain", "example")
            ],
            script=script_of(found, targets),
            outputs=[before.shown_beside(after), after.shown_beside(before)],
            needs_earlier_call=bool(found.earlier),
        )

    def _answers(
        self, noun: str, orders: list[WorkOrders], names: list[list[str]]
    ) -> Iterator[tuple[list[str], WorkAnswer]]:
        """Have xdist's workers carry the orders out. The `names` of one with no answer count as not run."""
        result, pool = self._result, self._pool
        if result.exit_code:
            self._list(result.not_run, "the run was interrupted", (path for each in names for path in each))
            return
        cases = []
        for at, (each, paths) in enumerate(zip(orders, names, strict=True)):
            path = self._folder / f"{noun}-{at}.orders"
            path.write_bytes(msgspec.json.encode(each))
            path.with_suffix(".answer").unlink(missing_ok=True)
            cases.append(Case(f"{noun} {at}: {paths[0]}", "function", str(path)))
        plan = Plan(cases, pool.settings, pool.confirm(), str(pool.scratch))
        worker = f"{DiscoveryWorker.__module__}:{DiscoveryWorker.__name__}"
        done = execute(plan, pool, self._request.workers, self._progress, worker)
        result.exit_code = EXIT_INTERRUPTED if done.interrupted else 0
        for case, ending, paths in zip(cases, done.results, names, strict=True):
            if answer := answer_to(case):
                yield paths, answer
            else:
                why = "the run was interrupted" if done.interrupted else ending.details[0].reason
                self._list(result.not_run, why, paths)

    def _journals(self, label: object) -> list[str]:
        return [str(self._folder / f"{identity}-{label}") for identity in self._identities]

    def _leave_out(self, why: str, paths: Iterable[str]) -> None:
        self._result.unexercised.setdefault(why, []).extend(map(_public, paths))

    def _list(self, table: dict[str, list[str]], why: str, paths: Iterable[str]) -> None:
        public = {_public(alias) for path in paths for alias in self._aliases[path]}
        table[why] = sorted({*table.get(why, ()), *public})


def _public(path: str) -> str:
    return f"mindspore.{path}"


def _refuse_second_run() -> None:
    raise SetupError("another `discover` is using this journal; wait for it, or pass another --journal")
