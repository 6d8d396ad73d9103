"""`changes` and `explain`, which read the catalogue of known changes."""

from collections.abc import Iterator
from textwrap import TextWrapper
from typing import Annotated

from msgspec import Struct
from msgspec.structs import asdict
from packaging.version import InvalidVersion, Version
from rich.text import Text
from typer import Argument, Typer

from mscompat.base.errors import UsageError, did_you_mean
from mscompat.changes import (
    EARLIEST,
    LATEST,
    Change,
    Crossing,
    between,
    catalogue,
    coverage_gaps,
    lookup,
    release_of,
    successors,
)
from mscompat.features.output import Destinations, JsonFile, OutFolder
from mscompat.judge.known_causes import headline
from mscompat.records.results import FORMAT
from mscompat.report.terminal import count, line

_PARAGRAPH = TextWrapper(85, break_long_words=False, break_on_hyphens=False)
_KINDS = {
    "silent": "other results, with no error",
    "breaking": "what ran now raises",
    "internal": "private names and mechanisms",
    "added": "new features",
    "docs": "no behaviour changed",
}


app = Typer()


class ListedChange(Struct):
    id: str
    title: str
    kind: str  # "silent", "breaking", "internal", "added" or "docs"
    api: list[str]  # the names that it touches, as users import them
    since: str  # the first release that is known to have it
    last_without: str | None  # set if the releases between this one and `since` are unknown
    until: str | None  # the first release in which it is gone again
    last_with: str | None  # set if the releases between this one and `until` are unknown
    seen: str  # what users see
    remedy: str  # what to do
    measured: list[str]  # the releases on which it was measured
    read: str  # where it was read in MindSpore's source
    declared: bool | None  # whether the release notes mention it; None if they were not checked
    declared_note: str  # what the notes say, or why they were not checked
    witnesses: list[str]  # the bundled cases that show it
    shims: list[str]  # "undo" and "port", where they exist
    shim_limits: str  # where the shims fall short
    no_shim: str  # why a shim is missing


class CrossedChange(ListedChange):
    """An entry on the way from one release to another. Its `title` and `kind` are as they are met."""

    direction: str  # "arrives", "goes", or "passes" if it does both on the way
    certain: bool  # false if one of the two releases may be on either side of it


class ChangeListing(Struct):
    format: int
    start: str  # the release that the user comes from
    end: str  # the release that the user goes to
    changes: list[CrossedChange]
    notes: list[str]  # where the catalogue may be incomplete


class Explanation(Struct):
    format: int
    change: ListedChange


@app.command()
def changes(
    start: Annotated[str, Argument(metavar="[V1]", help="The release that you come from.")] = EARLIEST,
    end: Annotated[str, Argument(metavar="[V2]", help="The release that you go to.")] = LATEST,
    json_file: JsonFile = None,
    out: OutFolder = None,
) -> None:
    """List the known changes between two releases."""
    listing = _listing_of(_release(start), _release(end))
    Destinations(json_file, out).deliver(listing, _listing_lines(listing), 0)


@app.command()
def explain(
    change_id: Annotated[str, Argument(metavar="ID", help="An id from `changes` or `compare`.")],
    json_file: JsonFile = None,
    out: OutFolder = None,
) -> None:
    """Say what a known change does, what to do about it, and how we know."""
    wanted = change_id.strip().lower().replace("_", "-")
    if parts := successors(wanted):
        raise UsageError(f"{wanted} was split into several changes. Give one of these: {', '.join(parts)}.")
    if wanted not in catalogue():
        near = [each for each in catalogue() if wanted and wanted in each]
        hint = f" Ids with that in them: {', '.join(near)}." if near else did_you_mean(wanted, catalogue())
        raise UsageError(f"no change has the id {change_id!r}.{hint} `mscompat changes` lists them.")
    change = lookup(wanted)
    Destinations(json_file, out).deliver(
        Explanation(FORMAT, _entry_of(change)), _explanation_lines(change), 0
    )


def _release(text: str) -> str:
    try:
        return str(Version(text))
    except InvalidVersion:
        raise UsageError(f"{text!r} is not a release, such as 2.7.0") from None


def _entry_of(change: Change) -> ListedChange:
    fields = {name: getattr(change, name) for name in ListedChange.__struct_fields__ if name in vars(change)}
    fields["declared_note"] = change.notes_remark
    return ListedChange(
        **fields,
        measured=list(change.evidence.measured),
        read=change.evidence.read,
        shims=[name for name in ("undo", "port") if getattr(change, name)],
    )


def _listing_of(start: str, end: str) -> ChangeListing:
    older, newer = sorted((start, end), key=release_of)
    met = [_met(crossing, start, end) for crossing in between(start, end)]
    for change in catalogue().values():
        is_passed = change.until and release_of(older) < release_of(change.since) < release_of(newer)
        if is_passed and not change.crossing(start, end):
            met.append(CrossedChange(**asdict(_entry_of(change)), direction="passes", certain=True))
    return ChangeListing(FORMAT, start, end, met, coverage_gaps(start, end))


def _listing_lines(listing: ChangeListing) -> Iterator[Text]:
    crossed = [each for each in listing.changes if each.direction != "passes"]
    groups = {
        f"{kind}: {meaning}": [each for each in crossed if each.kind == kind and each.certain]
        for kind, meaning in _KINDS.items()
    }
    groups["may fall here: it is not known which side one of these releases is on"] = [
        each for each in crossed if not each.certain
    ]
    groups["came and went on the way"] = [each for each in listing.changes if each.direction == "passes"]
    width = max((len(each.id) for each in listing.changes), default=0)
    for heading, members in groups.items():
        if members:
            yield line((heading, "bold"))
            for each in members:
                yield line("  ", (each.id.ljust(width), "bold"), f"  {each.title}")
                facts = [_releases(each), "measured" if each.measured else "read from source"]
                if each.declared is False:
                    facts.append("not in the release notes")
                facts += [f"shim: {' and '.join(each.shims)}" if each.shims else "no shim"]
                yield line((f"  {'':{width}}  {'; '.join(facts)}", "dim"))
            yield line()
    yield from (line(("note: ", "bold yellow"), note) for note in listing.notes)
    yield line(
        f"{count(len(crossed), 'catalogued change')} from {listing.start} to {listing.end}. "
        + ("`mscompat explain ID` gives the details; " if listing.changes else "")
        + "`mscompat compare` finds those that are not catalogued."
    )


def _explanation_lines(change: Change) -> Iterator[Text]:
    entry = _entry_of(change)
    yield line((entry.id, "bold"), f": {entry.title}")
    declared = {True: "declared", False: "not declared", None: "not checked"}[entry.declared]
    measured = (
        f"measured on {', '.join(entry.measured)}" if entry.measured else "not measured on a real release"
    )
    sections = {
        "kind": [f"{entry.kind}: {_KINDS[entry.kind]}"],
        "releases": [_releases(entry), change.title_when_gone and f"{entry.until}: {change.title_when_gone}"],
        "API": [", ".join(entry.api)],
        "you see": [entry.seen],
        "what to do": [entry.remedy],
        "shim": list(_shim_paragraphs(change)),
        "evidence": [measured, entry.read and f"read in {entry.read}"],
        "release notes": ["; ".join(filter(None, [declared, entry.declared_note]))],
        "scan": [f"No rule: {change.no_scan}." if change.no_scan else "`mscompat scan` has a rule for it."],
        "witnesses": entry.witnesses or [f"None: {change.no_witness}."],
    }
    yield line()
    for label, paragraphs in sections.items():
        texts = [text for each in paragraphs for text in _PARAGRAPH.wrap(each)]
        yield from (line((("" if at else label).ljust(15), "bold"), text) for at, text in enumerate(texts))


def _met(crossing: Crossing, start: str, end: str) -> CrossedChange:
    change = crossing.change
    fields = asdict(_entry_of(change))
    fields["title"] = headline(change, start, end)
    is_upgrade = release_of(start) < release_of(end)
    if crossing.arrives != is_upgrade:  # it is the change's end that lies between the two
        fields["kind"] = change.kind_when_gone or change.kind
    if not is_upgrade and fields["kind"] == "added":
        fields["kind"] = "breaking"
    return CrossedChange(
        **fields, direction="arrives" if crossing.arrives else "goes", certain=crossing.is_certain
    )


def _releases(entry: ListedChange) -> str:
    start = f"after {entry.last_without}, by {entry.since}" if entry.last_without else f"since {entry.since}"
    end = f"gone after {entry.last_with}, by {entry.until}" if entry.last_with else f"gone in {entry.until}"
    return f"{start}, {end}" if entry.until else start


def _shim_paragraphs(change: Change) -> Iterator[str]:
    call = f'mscompat.shims.apply(like=RELEASE, only=["{change.id}"])'
    if change.undo or change.port:
        ways = ["takes it out of a release that has it"] if change.undo else []
        ways += ["adds it to a release without it"] if change.port else []
        yield from (call, f"This {', or '.join(ways)}. {change.shim_limits}")
    if change.no_shim:
        none = "None in the other direction" if change.undo or change.port else "None"
        yield f"{none}: {change.no_shim}"
