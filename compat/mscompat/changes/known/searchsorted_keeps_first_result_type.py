from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="searchsorted-keeps-first-result-type",
    title="On the CPU, `searchsorted` raises if an earlier call asked for another type of result",
    api=("mindspore.ops.searchsorted", "mindspore.ops.SearchSorted"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="After a call with `out_int32=True`, a call without it on the same types raises RuntimeError.",
    remedy="Use one value of `out_int32` in the whole program, and cast the result.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/repeated_calls.py::sorted_positions_in_another_type_than_before",),
    symptoms=(r"'SearchSorted', the dimension of `v` and output must be equal",),
    no_shim="the state that is left behind is in native code",
    no_scan="it depends on the other calls of the program",
    calls=(
        CallRule(
            "ops.searchsorted ops.SearchSorted",
            "broke",
            "order|dtype=",
            "dimension of `v` and output|bad_function_call|Unknown Error",
        ),
    ),
)
