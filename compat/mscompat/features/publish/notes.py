"""The release notes, in Markdown: a document for each step from one release to the next, and their index.

They are made from the catalogue and the goldens alone, so every machine writes the same text.
"""

import re
import shlex
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing

from packaging.version import Version

from mscompat.base.errors import SetupError
from mscompat.features.publish.contrast import WIDTH
from mscompat.features.publish.examples import Example, Witnesses, example_of
from mscompat.features.publish.steps import ChangeEvent, Step, recorded_build, steps
from mscompat.records.results import Verdict
from mscompat.report.terminal import count

INDEX = "README.md"
MARK = "<!-- Written by `mscompat notes DIR` from the catalogue and the goldens. Edit those, not this. -->"

# In the order in which they are shown.
_KINDS = {
    "silent": ("Silent changes", "Your program raises no error, and gives other results."),
    "breaking": ("Breaking changes", "What ran now raises."),
    "internal": ("Internals", "Private names and mechanisms that some programs rely on."),
    "added": ("Additions", "These matter if your code must also run on the older release."),
    "docs": ("Documentation", "No behaviour changed."),
}
# An area is that of the longest prefix of a change's first API path. In the order in which they are shown.
_AREAS = {
    "Datasets": ("dataset",),
    "Transforms": ("dataset.vision", "dataset.transforms", "dataset.text", "dataset.audio"),
    "MindRecord": ("mindrecord", "dataset.MindDataset"),
    "Training": ("train", "amp", "experimental.optim", "nn.Optimizer", "nn.SGD", "nn.RMSProp", "nn.Rprop"),
    "Checkpoints": (
        *("save_checkpoint", "load_checkpoint", "load_param_into_net", "ckpt_to_safetensors"),
        *("train.ModelCheckpoint", "train.get_ckpt_path"),
    ),
    "Layers": ("nn", "common.initializer"),
    "Parameters": ("Parameter",),
    "Tensors": ("Tensor", "tensor", "ops", "mint"),
    "Other": ("",),
}
_GLOSSARY = {
    "Silent": "No error, but other results. These come first, as nothing else will tell you of them",
    "Example": "A test case of mscompat's, cut down. `-` is what it gave before, and `+` after",
    "Measured": "The results were recorded from real builds",
    "Modelled": "No build at hand shows the change. The results come from a NumPy model of upstream's source",
    "Read in": "The upstream source or docs that show the change, or date it",
    "Declared": "Upstream's release notes mention it",
    "Not declared": "The notes of each release in which it may have come were read, and none mentions it",
    "Not checked": "The notes of one of those releases could not be found, or could not be read whole",
    "Shim": "A patch that gives the old behaviour back. Call it after `import mscompat.shims`, before you "
    "build anything; without `only=`, it shims all that it can",
}
_LIMITS = (
    "Everything was measured on an x86-64 CPU. Nothing was run on a GPU or Ascend.",
    "A change that no case meets is missing. The cases call nearly every public name of datasets, layers and "
    "training on a few small inputs, and few of the operators.",
    "A change that came and went between two builds that were run is missing, unless its source was read.",
    "A change that came and went again is in the rows of both steps, and counts once in the total.",
)
_CODE_SPAN = re.compile(r"(`[^`]+`)")
# An underscore inside a word is not markup. What would start a block is, at the start alone.
_MARKUP = re.compile(r"[\\`*\[\]<>&~$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(?=[#+=-])|^\d+(?=[.)] )")

# Gives the address of a change's entry: of its arrival, or of its going.
Linker = Callable[[str, bool], str]


def release_notes() -> dict[str, str]:
    """The text of each document, by its file name."""
    with closing(Witnesses()) as witnesses:
        notes = Notes(steps(), witnesses)
        documents = {INDEX: notes.index()} | {step.file_name: notes.document(step) for step in notes.steps}
    return {name: f"{MARK}\n\n{text}\n" for name, text in documents.items()}


class Notes:
    """Writes the documents. Entries link to each other across them, so it needs all the steps at once."""

    def __init__(self, all_steps: list[Step], witnesses: Witnesses) -> None:
        self.steps, self._witnesses = all_steps, witnesses
        self._undated = next((step for step in all_steps if step.is_undated), None)
        self._addresses = {
            (event.change.id, event.arrives): f"{step.file_name}#{event.anchor}"
            for step in all_steps
            for event in step.events
        }

    def index(self) -> str:
        # A change that went again is in two steps. It counts once, by its going, as `declared` does.
        everything = sorted(
            (event for step in self.steps for event in step.events), key=lambda e: not e.arrives
        )
        events = list({event.change.id: event for event in everything}.values())
        rows = [
            [f"[{_name(step)}]({step.file_name})", *_tally(step.events), self._basis(step)]
            for step in reversed(self.steps)
        ]
        return _blocks(
            f"# What changed in MindSpore, {self.steps[0].start} to {self.steps[-1].end}",
            _sentences(
                "Release notes for datasets, transforms, MindRecord, layers and training, written from what "
                "the releases do. They are not MindSpore's own.",
                _headline(events),
            ),
            "Read each row between the release that you have and the one that you want.",
            table(["Step", "Silent", "Breaking", "Other", "Not declared", "Not checked", "Evidence"], rows),
            self._warning_of_undated(),
            "## Find what touches your code",
            _commands(self.steps[-3].start, self.steps[-1].end),
            "## Reading an entry",
            table(["Word", "Meaning"], _GLOSSARY.items()),
            "## Limits",
            "\n".join(f"- {each}" for each in _LIMITS),
        )

    def document(self, step: Step) -> str:
        def link(change_id: str, arrives: bool) -> str:
            return self._addresses[change_id, arrives].removeprefix(step.file_name)

        groups = {kind: sorted(_of_kind(step.events, kind), key=_order) for kind in _KINDS}
        groups = {kind: events for kind, events in groups.items() if events}
        overview = [
            _blocks(f"**{_KINDS[kind][0]}.** {_KINDS[kind][1]}", _overview(events, step))
            for kind, events in groups.items()
        ]
        details = [
            _blocks(f"## {_KINDS[kind][0]}", *(_entry(each, step, self._witnesses, link) for each in events))
            for kind, events in groups.items()
        ]
        return _blocks(
            f"# MindSpore {_name(step)}",
            _headline(step.events),
            self._how_we_know(step),
            f"[All steps, and how to read an entry]({INDEX})",
            *(["## At a glance", *overview] if groups else []),
            *details,
        )

    def _basis(self, step: Step) -> str:
        builds = _builds(step)
        if builds is None:
            return "dated from source and docs; incomplete"
        return "measured, but not dated" if step.is_undated else f"measured on {_build_names(builds)}"

    def _how_we_know(self, step: Step) -> str:
        builds = _builds(step)
        if builds is None:
            return self._never_run(step)
        nightlies = [each for each in builds if Version(each).is_devrelease]
        late = "A nightly stands for its release, so a change made late in its cycle is listed a step late."
        return _blocks(
            self._spanned(step) if step.is_undated else "",
            _sentences(self._survey(builds, step), late if nightlies else ""),
        )

    def _never_run(self, step: Step) -> str:
        unrun = [each for each in (step.start, step.end) if not recorded_build(each)]
        were = "was" if len(unrun) == 1 else "were"
        text = (
            f"{_listed(unrun)} could not be installed, and {were} never run. "
            "Upstream's source, docs or release notes place these changes here. Their examples were run "
            "on the nearest builds on either side, or else on a model, and each says which."
        )
        events = self._undated.events if self._undated else ()
        if self._undated and (maybe := [each for each in events if each.may_fall_in(step.start, step.end)]):
            text += (
                f"\n\n**This list is not complete.** Any of [{len(maybe)} undated changes]"
                f"({self._undated.file_name}), {len(_of_kind(maybe, 'silent'))} of them silent, "
                "may belong to this step too."
            )
        return text

    def _spanned(self, step: Step) -> str:
        inner = [each for each in self.steps if each is not step and _is_within(each, step)]
        return (
            "**The release that brought each of these is not known.** The releases between the two ends were "
            "never run, and upstream's source and notes do not place these changes in a single step. "
            f"Going all the way from {step.start} to {step.end}, you meet them along with those of "
            f"{_listed([f'[{_name(each)}]({each.file_name})' for each in inner])}. "
            "Going part of the way, you may meet any whose range overlaps yours."
        )

    def _survey(self, builds: tuple[str, str], step: Step) -> str:
        """Says that every difference is explained, and raises if one is not, so that the claim stays true."""
        verdicts = self._witnesses.verdicts(*builds)
        differing = [case_id for case_id, verdict in verdicts.items() if verdict != Verdict.SAME]
        changes = [event.change for each in self.steps if _is_within(each, step) for event in each.events]
        for case_id in differing:
            if not any(change.is_witnessed_by(case_id) for change in changes):
                raise SetupError(f"{case_id} differs from {builds[0]} to {builds[1]}; catalogue its change")
        where = "here or in those steps" if step.is_undated else "here"
        return _sentences(
            f"The same {len(verdicts):,} cases were run on {builds[0]} and {builds[1]}, on a CPU.",
            f"Results differ in {len(differing):,}, and every difference is accounted for {where}."
            if differing
            else "No result differs.",
        )

    def _warning_of_undated(self) -> str:
        if self._undated is None:
            return ""
        start, end = self._undated.start, self._undated.end
        return (
            f"The releases between {start} and {end} could not be installed, and were never run. So "
            f"{len(self._undated.events)} changes cannot be placed in one step; they are listed once, "
            "as undated. If your upgrade crosses any part of that span, read them too."
        )


def _headline(events: Sequence[ChangeEvent]) -> str:
    if not events:
        return "No change is known."
    silent, breaking, other, undeclared, unchecked = _tally(events)
    parts = [f"{n} {word}" for n, word in ((silent, "silent"), (breaking, "breaking"), (other, "other")) if n]
    harmful = [each for each in events if each.kind in ("silent", "breaking")]
    shimmed = sum(bool(each.shim) for each in harmful)
    said = [f"**{count(len(events), 'known change')}: {_listed(parts)}.**"]
    if undeclared:
        some = _some(undeclared, events).capitalize()
        said.append(f"{some} went unmentioned in the upstream notes that were read.")
    if unchecked:
        said.append(f"Upstream's notes were not checked for {_some(unchecked, events)}.")
    if harmful:
        said.append(f"Silent or breaking changes that a shim undoes: {shimmed} of {len(harmful)}.")
    return _sentences(*said)


def _some(number: int, events: Sequence[ChangeEvent]) -> str:
    if number < len(events):
        return f"{number} of them"
    return {1: "it", 2: "both"}.get(number, "all of them")


def _tally(events: Sequence[ChangeEvent]) -> tuple[int, ...]:
    """How many are silent, breaking, other, not declared, and not checked."""
    silent, breaking = (len(_of_kind(events, kind)) for kind in ("silent", "breaking"))
    marks = [_declared_mark(each) for each in events]
    return silent, breaking, len(events) - silent - breaking, marks.count("no"), marks.count("not checked")


def _overview(events: Sequence[ChangeEvent], step: Step) -> str:
    has_dates = step.is_undated or _builds(step) is None
    rows = []
    for each in events:
        title = f"[{prose(each.title)}](#{each.anchor})" + (
            "" if each.change.evidence.measured else " (not measured)"
        )
        when = f"after {each.after}, by {each.by}" if each.after else each.by
        shim = "yes" if each.shim else "ports it back" if each.arrives and each.change.port else "no"
        rows.append([_area(each), title, *([when] if has_dates else []), _declared_mark(each), shim])
    return table(["Area", "Change", *(["When"] if has_dates else []), "Declared", "Shim"], rows)


def _commands(start: str, end: str) -> str:
    commands = {
        f"mscompat scan . --from {start} --to {end}": "the lines that the upgrade touches",
        f"mscompat compare {start} {end} --scripts checks": "what your own scripts do on each",
        f"mscompat compare {start} {end} --scripts checks --shims": "what shims leave to mend",
    }
    width = max(map(len, commands))
    return fenced("sh", "\n".join(f"{command:{width}}  # {what}" for command, what in commands.items()))


def _name(step: Step) -> str:
    return f"{step.start} to {step.end}" + (", undated" if step.is_undated else "")


def _builds(step: Step) -> tuple[str, str] | None:
    start, end = recorded_build(step.start), recorded_build(step.end)
    return (start, end) if start and end else None


def _is_within(inner: Step, outer: Step) -> bool:
    return Version(outer.start) <= Version(inner.start) and Version(inner.end) <= Version(outer.end)


def _of_kind(events: Sequence[ChangeEvent], kind: str) -> list[ChangeEvent]:
    return [each for each in events if each.kind == kind]


def _area(event: ChangeEvent) -> str:
    path = event.change.api[0].removeprefix("mindspore.")
    matches = {
        prefix: area for area, prefixes in _AREAS.items() for prefix in prefixes if path.startswith(prefix)
    }
    return matches[max(matches, key=len)]


def _order(event: ChangeEvent) -> tuple[int, str, str]:
    return list(_AREAS).index(_area(event)), event.change.api[0], event.change.id


def _entry(event: ChangeEvent, step: Step, witnesses: Witnesses, link: Linker) -> str:
    """One change: its title, its example with both results, and the facts about it."""
    change, example = event.change, example_of(event, witnesses)
    facts = {
        "What to do": prose(change.remedy),
        "Shim": _sentences(*_shim(event, step)),
        "When": _when(event, link),
        "Upstream's notes": _declaration(event),
        "Evidence": _evidence(event, example, link),
        "Affects": ", ".join(f"`{each.removeprefix('mindspore.')}`" for each in change.api),
    }
    return _blocks(
        f'<a id="{event.anchor}"></a>',
        f"### {prose(event.title)}",
        prose(change.seen),
        *([fenced("python", example.program.code), _results(example)] if example else []),
        "\n".join(f"- **{label}:** {text}" for label, text in facts.items() if text),
        _how_to_run(example) if example else "",
    )


def _build_name(build: str) -> str:
    version = Version(build)
    return f"{version.major}.{version.minor} nightly" if version.is_devrelease else build


def _build_names(builds: tuple[str, ...]) -> str:
    return _listed([f"the {_build_name(each)}" if Version(each).is_devrelease else each for each in builds])


def _declared_mark(event: ChangeEvent) -> str:
    """For a table. Of a change that went again, `declared` is about its going; the note has its arrival."""
    change = event.change
    if change.until and event.arrives and change.declared_note:
        return "see entry"
    if change.declared and change.declared_note.startswith("in part"):
        return "in part"
    return {True: "yes", False: "no", None: "not checked"}[change.declared]


def _results(example: Example) -> str:
    names = [f"{each} (modelled)" if example.is_modelled else _build_name(each) for each in example.builds]
    width, lines = max(map(len, names)), []
    for place in example.shown:
        lines.append(f"  {place.expression}" + (f"  # {place.size}" if place.size else ""))
        for sign, name, text in zip("-+", names, (place.before, place.after), strict=True):
            wrapped = textwrap.wrap(text, WIDTH, break_on_hyphens=False)
            lines += [f"{sign} {'' if at else name:{width}}  {each}" for at, each in enumerate(wrapped)]
    if example.unshown:
        lines.append(f"  # the whole case differs in {count(example.unshown, 'more place')}")
    return fenced("diff", "\n".join(lines))


def _shim(event: ChangeEvent, step: Step) -> Iterator[str]:
    change, is_ported = event.change, event.arrives and event.change.port

    def call(like: str | None) -> str:
        return f'`mscompat.shims.apply(like="{like}", only=["{change.id}"])`'

    if event.shim:
        yield f"{call(event.after if step.is_undated else step.start)} restores the old behaviour."
    elif change.no_shim and event.kind not in ("added", "docs"):
        yield prose(f"None: {change.no_shim.removesuffix('.')}.")
    if is_ported:
        yield f"{call(event.by)} gives the new behaviour to a release without it."
    if event.shim or is_ported:
        yield prose(change.shim_limits)


def _when(event: ChangeEvent, link: Linker) -> str:
    change = event.change
    when = f"After {event.after}, and by {event.by}." if event.after else f"In {event.by}."
    if not change.until:
        return when
    if event.arrives:
        return f"{when} It is [gone again]({link(change.id, False)}) by {change.until}."
    return f"{when} It [had arrived]({link(change.id, True)}) by {change.since}."


def _declaration(event: ChangeEvent) -> str:
    change, note = event.change, event.change.notes_remark
    verdict = {True: "Declared", False: "Not declared", None: "Not checked"}[change.declared]
    if change.until and change.declared_note and change.declared is not None:
        verdict = f"Its removal was {verdict.lower()}"
    return prose(f"{verdict} ({note})." if note else f"{verdict}.")


def _evidence(event: ChangeEvent, example: Example | None, link: Linker) -> str:
    read = event.change.evidence.read
    source = prose(f"Read in {read.removesuffix('.')}.") if read else ""
    if why := event.change.no_witness:
        measured = f"Measured on {_build_names(event.change.evidence.measured)}."
        return _sentences(measured, source, prose(f"There is no example: {why}."))
    if example is None:
        return f"Not measured. {source}"
    others = _listed([f"[`{each}`]({link(each, True)})" for each in example.shared_with])
    shared = f"The example also shows {others}." if others else ""
    if example.is_modelled:
        caveat = "The results above come from a model written from that source, so they are no proof."
        return _sentences("Not measured.", source, caveat, shared)
    return _sentences(f"Measured on {_build_names(example.builds)}.", source, shared)


def _how_to_run(example: Example) -> str:
    targets = [f"reference@{each}" if example.is_modelled else each for each in example.builds]
    command = shlex.join(["mscompat", "compare", *targets, "--only", example.case.id])
    return _blocks(
        "<details><summary>The example's imports and helpers, and how to rerun it</summary>",
        fenced("python", example.program.setup) if example.program.setup else "",
        fenced("sh", command),
        "</details>",
    )


def prose(text: str) -> str:
    """Escape the catalogue's text. Only its code between backticks is meant as markup."""
    parts = _CODE_SPAN.split(" ".join(text.split()))
    escaped = "".join(part if at % 2 else _MARKUP.sub(r"\\\g<0>", part) for at, part in enumerate(parts))
    return _BLOCK_START.sub(r"\g<0>\\", escaped)


def fenced(language: str, text: str) -> str:
    # Longer than any run of backticks in the text, which would end the block early.
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The cells are Markdown already, so only `|` is escaped."""
    lines = [" | ".join(str(cell).replace("|", "\\|") for cell in row) for row in (header, *rows)]
    return "\n".join([f"| {lines[0]} |", "|---" * len(header) + "|", *(f"| {each} |" for each in lines[1:])])


def _blocks(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
