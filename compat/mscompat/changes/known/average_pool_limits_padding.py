from __future__ import annotations

from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample, Use


def _pads_too_much(use: Use) -> bool:
    window, padding = use.constant("kernel_size", 1), use.constant("padding", 0)
    return isinstance(window, int) and isinstance(padding, int) and 2 * padding > window


CHANGE = Change(
    id="average-pool-limits-padding",
    title="AvgPool1d and AvgPool2d refuse a padding of more than half the window",
    api=("mindspore.nn.AvgPool1d", "mindspore.nn.AvgPool2d"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="`nn.AvgPool1d(4, pad_mode='pad', padding=3)` raises ValueError when it is called.",
    remedy="Pad the input with `ops.pad`, and pool with no padding.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::pooling_padded_by_most_of_its_window",),
    symptoms=(r"For 'AvgPool3D the sum of the pads",),
    no_shim="the remedy is a small edit, and the error shows each place",
    scan=(Rule(_pads_too_much, error="ValueError"),),
    scan_samples=(ScanSample("nn.AvgPool1d(4, pad_mode='pad', padding={})", found="3", not_found="2"),),
    calls=(CallRule("nn.AvgPool[12]d", "broke", "padding=", "sum of the pads"),),
)
