from ..model import Change, Evidence

CHANGE = Change(
    id="seeded-dropout-depends-on-timing",
    title="On the CPU, the masks of a seeded Dropout layer depend on timing from its sixth call on",
    api=("mindspore.nn.Dropout",),
    kind="silent",
    since="2.0.0",
    is_unsteady=True,
    seen="The first five masks are the same in each run, and later ones are not. So seeded training with "
    "Dropout does not repeat itself. Every recorded release has this fault.",
    remedy="Compare releases with dropout turned off, as by `trace --no-dropout`, or with masks from NumPy.",
    evidence=Evidence(measured=("2.0.0", "2.7.0", "2.10.0")),
    declared_note="the notes were not read for this fault",
    witnesses=("operators/reported.py::first_masks_of_seeded_dropout",),
    no_shim="no release is free of it",
    no_scan="no upgrade alters it",
)
