"""A bug report for MindSpore's maintainers, in Markdown. It names nothing of the project or the machine."""

import re
from collections.abc import Iterator, Sequence

from mscompat.features.reduce.confirming import without_paths
from mscompat.features.reduce.result import ReleaseTrial, Reproducer
from mscompat.features.reduce.text import BEHAVIOURS, cautions_of, label_of, release_sentence
from mscompat.records.results import TargetInfo, Verdict
from mscompat.report.markdown import prose
from mscompat.report.terminal import visible
from mscompat.targets import machine

_WHAT_HAPPENS = {
    Verdict.BROKE: "runs on {0}, and fails on {1}",
    Verdict.CRASHED: "runs on {0}, and crashes or hangs on {1}",
    Verdict.FIXED: "fails on {0}, and runs on {1}",
}
_CANN_PACKAGES = ("te", "hccl")


def bug_report(reproducer: Reproducer, targets: Sequence[TargetInfo]) -> str:
    return "\n\n".join(_blocks(reproducer, targets)) + "\n"


def _blocks(reproducer: Reproducer, targets: Sequence[TargetInfo]) -> Iterator[str]:
    labels = [label_of(targets, side) for side in (0, 1)]
    happens = _WHAT_HAPPENS.get(reproducer.verdict or Verdict.CHANGED, "differs between {0} and {1}")
    yield f"# {prose(f'{_subject(reproducer)} {happens.format(*labels)}')}"
    unsteady = "On one of them, it also differs from run to run." if reproducer.is_unsteady else ""
    sentences = [f"The script below {happens.format(*labels)}.", unsteady, release_sentence(reproducer)]
    yield prose(" ".join(filter(None, sentences)), 1000)
    yield from ("## Script", _fenced(reproducer.script, "python"))
    for label, output in zip(labels, reproducer.outputs, strict=True):
        yield from (f"## Output on {prose(label)}", _fenced(output or "(nothing)", "text"))
    if reproducer.releases:
        rows = ([each.release, _behaviour(each)] for each in reproducer.releases)
        yield from ("## Releases", _table(["Release", "Behaviour"], *rows))
    yield from ("## Environment", _environment(targets, labels))
    if remarks := [*cautions_of(reproducer), *reproducer.notes]:
        yield from ("## Notes", "\n".join(f"- {prose(each[0].upper() + each[1:])}." for each in remarks))
    yield "The script was reduced from a larger program by `mscompat reduce`."


def _behaviour(trial: ReleaseTrial) -> str:
    """Why a release was skipped is about this machine and its package index."""
    detail = "" if trial.behaviour == "skipped" else without_paths(trial.detail)
    return ": ".join(filter(None, [BEHAVIOURS[trial.behaviour], detail]))


def _subject(reproducer: Reproducer) -> str:
    """Only MindSpore's own names are given: that of a user's layer would tell of their project."""
    origin = reproducer.origin
    if origin is None:
        return "A short script"
    names = [f"nn.{origin.type}", origin.operator or ""]
    used = (name for name in names if name and re.search(rf"\b{re.escape(name)}\b", reproducer.script))
    name = next(used, origin.operator if "." in (origin.operator or "") else "")
    subject = f"`{name}`" if name else "a dataset" if origin.kind == "data" else "a short computation"
    if origin.kind == "weights":
        subject = f"the initialisation of {subject}"
    elif origin.pass_ == "backward":
        subject = f"the gradient of {subject}"
    return subject[0].upper() + subject[1:] + (", when compiled," if origin.kind == "compiled" else "")


def _environment(targets: Sequence[TargetInfo], labels: list[str]) -> str:
    host = machine.describe([])
    rows = [
        ["MindSpore", *(each.release for each in targets)],
        ["Python", *(each.python for each in targets)],
        ["NumPy", *(each.dependencies.get("numpy") for each in targets)],
        *([f"CANN's {name}", *(each.dependencies.get(name) for each in targets)] for name in _CANN_PACKAGES),
        ["Device", *(each.device for each in targets)],
        ["Mode, unless the script sets it", *(each.mode for each in targets)],
    ]
    hardware = {
        "System": host.system,
        "Processor": f"{host.processor or 'unknown'}, {host.cores} cores",
        "Accelerators": ", ".join(f"{len(ids)} {device}" for device, ids in host.devices.items()) or "none",
    }
    table = _table(["", *labels], *([cell or "" for cell in row] for row in rows if any(row[1:])))
    return table + "\n\n" + "\n".join(f"- {name}: {prose(value)}" for name, value in hardware.items())


def _table(heading: Sequence[str], *rows: Sequence[str]) -> str:
    def line(cells: Sequence[str]) -> str:
        # A bar ends a cell even inside a code span.
        return "| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", prose(each)) for each in cells) + " |"

    return "\n".join([line(heading), "|---" * len(heading) + "|", *map(line, rows)])


def _fenced(text: str, language: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return "\n".join([fence + language, *map(visible, text.rstrip("\n").split("\n")), fence])
