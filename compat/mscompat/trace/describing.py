"""Put a finding into the terms of the user's script."""

import math

from mscompat.trace.inside.sketch import WHOLE
from mscompat.trace.inside.weights import SETTING
from mscompat.trace.reading import Record
from mscompat.trace.results import Divergence, Operation
from mscompat.trace.rows import diagnose, pass_of
from mscompat.trace.runs import Run
from mscompat.trace.search import Finding, Meeting

_MAX_NAMES = 100
_WHAT = {
    "batch": "batch",
    "inputs": "input",
    "init": "network",
    "forward": "step",
    "weights": "update",
    "call": "call",
    "metric": "evaluation",
}


def describe(finding: Finding, ours: Run, theirs: Run) -> Divergence:
    meeting = finding.meeting
    divergence = at_record(meeting.record, "")
    divergence.stage = finding.stage
    if meeting.ours and meeting.theirs and meeting.gaps:
        fields = [meeting.ours.layout.fields[at] for at in finding.fields] + meeting.gaps.alignment.extra
        divergence.name, *divergence.also = (each.name for each in fields[:_MAX_NAMES])
        if finding.stage in ("init", "state") and fields[0].site[0]:
            divergence.file, divergence.line = fields[0].site
        if finding.fields:
            _describe_values(divergence, meeting, finding.fields[0])
        else:
            divergence.detail = "only the second run has it"
    else:
        which = "first" if meeting.ours else "second"
        divergence.detail = f"only the {which} run has this {_WHAT[meeting.record.kind]}"
    if finding.stage == "data":
        _describe_data(divergence, meeting, ours, theirs)
    return divergence


def at_record(record: Record, detail: str) -> Divergence:
    file, line = record.facts["at"]
    name = record.layout.fields[0].name if record.layout.fields else "loss"
    return Divergence(
        stage=record.stage, step=record.step, name=name, detail=detail, file=file or None, line=line or None
    )


def _describe_values(divergence: Divergence, meeting: Meeting, at: int) -> None:
    ours, theirs, gaps = meeting.ours, meeting.theirs, meeting.gaps
    assert ours and theirs and gaps
    field, gap = ours.layout.fields[at], float(gaps.gap[at])
    if at in gaps.alignment.misfits:
        divergence.detail = gaps.alignment.misfits[at]
    elif math.isinf(gap):
        divergence.detail = "NaN or infinity in other places"
    elif not field.length:
        divergence.detail = "other text"
    else:
        divergence.size, divergence.allowed = gap, float(meeting.allowed[at])
        divergence.relative = gap / float(gaps.scale[at]) if gaps.scale[at] else None
        if field.length == 1:
            before, after = ours.sketch(at)[0], theirs.sketch(gaps.alignment.partners[at])[0]
            divergence.detail = f"{before:.7g} -> {after:.7g}"
        else:
            is_exact = math.prod(field.shape) <= WHOLE
            divergence.detail = f"values differ by {'up to' if is_exact else 'about'} {gap:.3g}"
    for other, setting in enumerate(ours.layout.fields if divergence.stage == "update" else ()):
        is_rate = setting.role == SETTING and setting.length == 1 and ours.is_float(other)
        if is_rate and 1e-5 * gaps.scale[other] < gaps.gap[other] < math.inf:
            before, after = ours.sketch(other)[0], theirs.sketch(gaps.alignment.partners[other])[0]
            divergence.detail += f"; the optimizer's {setting.name} is {before:.7g} -> {after:.7g}"
            break


def _describe_data(divergence: Divergence, meeting: Meeting, ours: Run, theirs: Run) -> None:
    record = meeting.record
    pipeline = pass_of(ours if record is meeting.ours else theirs, record).pipeline
    if not (meeting.ours and meeting.theirs):
        divergence.kind = "rows"
    elif divergence.detail.startswith("dtype"):
        divergence.kind = "dtype"
    elif divergence.detail.startswith("only"):
        divergence.kind = "values"
    elif _index(meeting.ours) != _index(meeting.theirs):
        whose = "second" if record is meeting.ours else "first"
        divergence.kind, divergence.detail = "rows", f"other rows: the {whose} run's pass has ended"
    else:
        passes = pass_of(ours, meeting.ours), pass_of(theirs, meeting.theirs)
        divergence.kind, how = diagnose(passes, (meeting.ours, meeting.theirs))
        is_size_telling = divergence.kind == "values" or divergence.size is None
        divergence.detail = how + f"; {divergence.detail}" * is_size_telling
    if place := record.facts.get("place"):
        divergence.detail += f" (batch {place['index']} of pass {place['epoch']})"
    divergence.pipeline = [each for each in pipeline if each.file]
    if divergence.pipeline:
        likeliest = _likeliest(divergence.pipeline, str(divergence.kind))
        divergence.file, divergence.line = likeliest.file, likeliest.line


def _index(batch: Record) -> int:
    return int(batch.facts.get("place", {}).get("index", 0))


def _likeliest(pipeline: list[Operation], kind: str) -> Operation:
    """Only a pipeline's end is watched. This is the operation that makes such differences, or the source."""
    makers = {"order": ("shuffle",), "rows": ("filter", "skip", "take")}.get(kind, ("map",))
    return next((each for each in pipeline if each.name in makers), pipeline[0])
