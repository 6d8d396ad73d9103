"""Small results of each command, for the tests of reports."""

import math
import random

import msgspec

from mscompat.features.api import result as api
from mscompat.features.files import result as stored
from mscompat.features.nightly import result as nightly
from mscompat.features.scan import result as scanned
from mscompat.features.speed import result as timed
from mscompat.features.trace import result as traced
from mscompat.records.results import (
    CaseCode,
    CaseResult,
    Cause,
    Decade,
    Difference,
    Histogram,
    Layer,
    Origin,
    Outcome,
    PairDetail,
    TargetInfo,
    Verdict,
    conclude,
)

CHANGE = "string-columns-as-arrays"


def targets(device="CPU", evidence="measured", names=("2.7.0", "2.10.0")):
    releases = {"2.7.0": "1.26.4", "2.10.0": "2.1.0"}
    return [
        TargetInfo(name, evidence, release, "3.11.7", device, "pynative", {"numpy": numpy})
        for name, (release, numpy) in zip(names, releases.items(), strict=True)
    ]


def case(case_id, verdict, text="", **detail):
    """`text` goes wherever a user's own text can."""
    if verdict in ("changed", "broke"):
        place = f"result{text}" if verdict == "changed" else "outcome"
        detail.setdefault("differences", [Difference(place, f"differs{text}", f"old{text}", f"new{text}")])
        detail.setdefault("rerun", f"mscompat compare --only {case_id}")
    elif verdict != "same":
        detail.setdefault("reason", f"no golden{text}")
    outcomes, source = [Outcome(text, 3)] * 2, CaseCode("mine.py", 1, f"def mine():\n    return 1{text}")
    details = [PairDetail(**detail)]
    return CaseResult(case_id, [Verdict(verdict)], details, outcomes, ["A", "B"], source=source)


def origin(cell="body.1.act", text="", **fields):
    usual = {
        "type": f"Act{text}",
        "operator": f"ops.clamp{text}",
        "file": f"model{text}.py",
        "line": 31,
        "text": f"return ops.clamp(x, 0, 6){text}",
        "network": f"Net{text}",
        "made_at": f"build{text}.py:12",
        "stream": text,
        "detail": f"its result: 2 of 4 values differ{text}",
        "call": f"ops.clamp(x0, 0, 6){text}",
        "inputs": [f"x0: float32 (4,) [1, 7, 8, 2]{text}"],
        "before": f"float32 (4,) [1, 6, 6, 2]{text}",
        "after": f"float32 (4,) [1, 7, 8, 2]{text}",
        "suspects": [f"clamp-range{text}"],
    }
    return Origin(cell=cell, **usual | fields)


def layers(blocks=3, network="Net"):
    """Each block has three layers. `body` never runs itself, like a CellList."""
    kinds = {"": "Block", ".conv": "Conv2d", ".act": "Act"}
    body = [(f"body.{at}{name}", kind) for at in range(blocks) for name, kind in kinds.items()]
    return [Layer(network, *each) for each in [("", network), ("stem", "Stem"), *body, ("head", "Dense")]]


def located(text):
    """A group of origins, one outside any layer, and their network."""
    cells = [f"block{text}.{name}" for name in ("a", "b")]
    found = [*(origin(cell, text) for cell in cells), origin(None, text)]
    return {"origins": found, "layers": [Layer(f"Net{text}", cell, f"Act{text}") for cell in [*cells, "c"]]}


def run(*cases, interrupted=False, **where):
    return conclude(targets(**where), list(cases), interrupted)


def wide_run(number):
    """All differ, each with its own figures, source and chart, as in the worst of real runs."""
    draw = random.Random(1).random
    cases = []
    for at in range(number):
        before, after = (str([round(draw(), 7) for _ in range(10)]) for _ in range(2))
        differences = [Difference(f"result['weights'][{at}]", "97 of 100 values differ", before, after)]
        case_id = f"tests/models/test_family_{at // 100}.py::test_forward_matches[variant-{at}]"
        histogram = Histogram(3, [Decade(-2, 0, at % 90), Decade(-1, 0, 97 - at % 90)])
        cases.append(case(case_id, "changed", differences=differences, histogram=histogram))
        cases[-1].source.text += f"\n    assert_close(net(inputs), {before})" * 5
    return run(*cases)


def trace(state="same", text="", **where):
    losses = [traced.LossPoint(step, 1 / step, 1 / step + (step > 5), 1e-4) for step in range(1, 11)]
    result = traced.Trace(command=[f"train{text}.py"], targets=targets(**where), losses=losses, notes=[text])
    result.last_agreed_step = 10
    if state == "diverges":
        found = traced.Divergence(stage="update", step=5, name=f"w{text}", detail=f"differs{text}")
        found.changes = [CHANGE]
        result.first_divergence, result.last_agreed_step, result.exit_code = found, 4, 1
        losses[-1].second = math.nan
    elif state == "unseeded":
        result.incomplete, result.exit_code = f"the script does not repeat itself{text}", 3
    return result


def files(verdict="same", text="", **where):
    old, new = both = targets(**where)
    readers = [
        stored.FileReading(old.name, Verdict.SAME, True),
        stored.FileReading(new.name, Verdict(verdict), True, text),
    ]
    own = stored.OwnFileResult(
        f"best{text}.ckpt", "checkpoint", [], "", text, old.name, Verdict(verdict), readers
    )
    writers = [
        stored.Writing(old.name, "unsupported", text),
        stored.Writing(
            new.name, "written", readers=[readers[0], stored.FileReading(new.name, Verdict.SAME, True)]
        ),
    ]
    return stored.conclude(both, [stored.KindResult("safetensors", writers)], [own], [])


def measurement(verdict, text=""):
    return timed.Measurement(
        f"step time{text}", "ms", timed.SpeedVerdict(verdict), 10, 13, 1.3, (1.2, 1.4), 8, text
    )


def speed(verdict="same", text="", **where):
    old, new = both = targets(**where)
    pairs = [timed.SpeedPair(old.name, new.name, [measurement(verdict, text)])]
    return timed.Speeds(1, both, pairs, False, {"regressed": 1, "inconclusive": 3}.get(verdict, 0))


def night(verdict="same", text="", day=20, **where):
    started = f"2026-12-{day}T02:17:00+00:00"
    visit = nightly.TargetNight(
        targets(**where)[1], "CPU", "pynative", f"box{text}", counts={Verdict.SAME: 9}
    )
    visit.speed = [measurement("same", text)]
    if verdict != "same":
        failing = case(f"mine.py::at_night{text}", verdict, text)
        visit.findings = [
            nightly.NightFinding(failing.id, nightly.Trend.NEW, verdict, text, started, case=failing)
        ]
        visit.counts[Verdict(verdict)], visit.exit_code = 1, failing.exit_code
    return nightly.Night(1, started, "history.sqlite", [visit], exit_code=visit.exit_code)


def scan(severity=None, text="", files=3, **_):
    place = (f"train{text}.py", 7, 1, None, 7)
    about = (f"mindspore.ms_function{text}", severity, "2.8.0", None, f"it is gone{text}", f"use jit{text}")
    sides = (scanned.ScannedRelease(release, "recorded", release) for release in ("2.7.0", "2.10.0"))
    findings = [scanned.ScanFinding(*place, *about)] if severity else []
    return scanned.ScanResult(1, *sides, False, [text], files, findings, [], [], [], 0)


def api_diff(kind="added", text="", **where):
    is_breaking = kind == "removed"
    finding = api.ApiFinding(
        path=f"mindspore.f{text}", kind=kind, object="function", breaking=is_breaking, message=text
    )
    return api.ApiDiff(targets=targets(**where), compared=40, findings=[finding], exit_code=int(is_breaking))


def everything(text):
    """One failing result of each command, with `text` in each place that takes a user's."""
    where = {"names": (f"old{text}", f"new{text}")}
    cause = Cause("made-up", f"title{text}", f"seen{text}", f"remedy{text}", "2.7.0", text)
    cases = [
        case(f"mine.py::row[{text}]", "changed", text, causes=[cause], fingerprint="0:1", **located(text)),
        case(f"{text}.py", "not-run", text),
        case(f"mine.py::signed[{text}]", "broke", text, accepted=f"because{text}"),
    ]
    kinds = {night: "broke", trace: "diverges", files: "broke", speed: "regressed"}
    kinds |= {scan: "breaks", api_diff: "removed"}
    return [run(*cases, **where), *(make(state, text, **where) for make, state in kinds.items())]


def save(project, *results):
    """Gives the names of the files."""
    taken = len(list(project.folder.glob("*.json")))
    names = [f"{taken + at}.json" for at in range(len(results))]
    for name, result in zip(names, results, strict=True):
        (project.folder / name).write_bytes(msgspec.json.encode(result))
    return names
