from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import ScanSample, new_keyword

CHANGE = Change(
    id="to-takes-more-arguments",
    title="`Tensor.to` takes a device, `non_blocking` and `copy`",
    api=("mindspore.Tensor.to",),
    kind="added",
    since="2.7.1",
    seen="It took only a dtype, and anything more raised TypeError.",
    remedy="On earlier releases, use `astype` and `copy`.",
    evidence=Evidence(measured=("2.7.0", "2.7.1")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/arguments.py::converted_with_a_copy",),
    no_shim="it only adds to what programs can do",
    scan=(new_keyword("copy"), new_keyword("non_blocking"), new_keyword("device")),
    scan_samples=(ScanSample("Tensor(x).to(ms.int32{})", found=", copy=True", not_found=""),),
    calls=(CallRule("Tensor.to", "fixed"),),
)
