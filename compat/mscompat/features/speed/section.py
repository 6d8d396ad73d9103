"""The result of `speed`, as a section of a report."""

from itertools import pairwise

from mscompat.features.speed.result import SUBJECT_PREFIX, Measurement, Speeds, SpeedVerdict
from mscompat.features.speed.text import describe, figure, layer_table
from mscompat.report.section import Column, Row, Section, Severity, TableLayout, column_of, scope_of
from mscompat.report.terminal import number_of

MEANINGS = {
    "regressed": "slower, or needs more memory",
    "inconclusive": "the timing was too noisy to judge",
    "baseline": "measured, with nothing yet to compare it with",
    "no-worse": "not measurably slower",
    "improved": "faster, or needs less memory",
}
_SEVERITIES = {
    SpeedVerdict.REGRESSED: Severity.DIFFERENT,
    SpeedVerdict.NOT_RUN: Severity.MISSING,
    SpeedVerdict.INCONCLUSIVE: Severity.MISSING,
}


def speed_section(speeds: Speeds) -> Section:
    steps = list(pairwise(speeds.targets))
    rows = []
    for step, pair in zip(steps, speeds.pairs, strict=True):
        own = [measurement_row(measurement, column_of(*step)) for measurement in pair.measurements]
        if worst := next((row for row in own if row.severity == Severity.DIFFERENT), None):
            worst.origins = pair.origins
        rows += own
    worse, unclear = (
        sum(row.severity == severity for row in rows) for severity in (Severity.DIFFERENT, Severity.MISSING)
    )
    why = f"{worse or 'None'} of {number_of(len(rows), 'measurement')} of time and memory got clearly worse."
    if unclear == len(rows):
        why = "No measurement of time or memory could be judged."
    elif unclear:
        why += f" {unclear} could not be judged."
    return Section(
        name="speed",
        title="Speed and memory",
        scope=scope_of(speeds.targets),
        result=speeds,
        stored_exit_code=speeds.exit_code,
        rows=rows,
        why=why,
        layout=TableLayout("measurement", "Measure", "Figures, with their 95% interval", SUBJECT_PREFIX),
        meanings=MEANINGS,
        targets=speeds.targets,
        steps=steps,
        notes=list(dict.fromkeys(f"Note: {note}." for pair in speeds.pairs for note in pair.notes)),
        tables=[layer_table(pair, "→") for pair in speeds.pairs if pair.layers],
    )


def measurement_row(measurement: Measurement, column: Column) -> Row:
    values = [figure(each) for each in (measurement.before, measurement.after) if each]
    figures = f"{' → '.join(values)} {measurement.unit}" if values else ""
    reason = "; ".join(filter(None, [figures, describe(measurement, with_rounds=False)]))
    subject, verdict = SUBJECT_PREFIX + measurement.metric, measurement.verdict
    severity = _SEVERITIES.get(verdict, Severity.FINE)
    return Row(subject, verdict, severity, column, reason, is_routine=verdict != SpeedVerdict.ACCEPTED)
