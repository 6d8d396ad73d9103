"""What a trace could not see, and when that leaves it without an answer."""

from collections.abc import Iterator

from mscompat.cases.model import Options
from mscompat.compare.noise import Masks
from mscompat.compare.output_diff import output_differences, unpad_arrays
from mscompat.compare.tolerance import tolerance_for
from mscompat.records.observation import Exited
from mscompat.settings import Settings
from mscompat.terminal.hosts import some
from mscompat.trace.runs import Run
from mscompat.trace.search import Search

_UNSEEN = {
    "loss": "the loss of some steps, which the function that computes their gradients does not return",
    "batches": "batches that were read in another thread or process",
    "sink": "batches that were sunk to the device, and the steps within one sink",
    "training": "training in another thread or process",
}


def unseen(ours: Run, theirs: Run, agreed: Search) -> Iterator[str]:
    topics = {*ours.remarks["unseen"], *theirs.remarks["unseen"]}
    yield from (text for topic, text in _UNSEEN.items() if topic in topics)
    if agreed.uncompared:
        yield f"what only one of the releases keeps or returns: {some(list(agreed.uncompared))}"
    if ours.last_step and not any(record.stage == "data" for record in ours.records()):
        yield "the data, which came neither from a dataset nor as the arguments of a step"
    if ours.remarks["half"] or theirs.remarks["half"]:
        yield "differences below the tolerance of half precision, which the network computes in"


def why_incomplete(ours: Run, theirs: Run, agreed: Search) -> str | None:
    if ours.is_full or theirs.is_full:
        return f"the trace reached its cap after step {agreed.steps}; raise --disk, or pass --steps"
    if "training" in (*ours.remarks["unseen"], *theirs.remarks["unseen"]):
        return "the script trains in another thread or process, which is not traced"
    if not (agreed.steps or agreed.evaluations):
        return (
            "no training step or evaluation was seen; one in a process that the script starts is not traced"
        )
    return None


def printed_difference(ours: Run, theirs: Run, settings: Settings) -> Iterator[str]:
    """A hint of what the script works out for itself. Its output has too much noise to be judged."""
    masks = Masks(settings.masks)
    endings = [run.ending for run in (ours, theirs) if isinstance(run.ending, Exited)]
    before, after = (unpad_arrays(masks.text("\n".join(each.stdout))).split("\n") for each in endings)
    if not (ours.stopped_by or theirs.stopped_by):
        for found in output_differences(before, after, tolerance_for(Options(), settings), "stdout"):
            yield f"the script's output differs, first at {found.place}: {found.before} -> {found.after}"
            return
