from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="lgamma-rounds-otherwise",
    title="On the CPU, `nn.LGamma` and `nn.LBeta` round otherwise",
    api=("mindspore.nn.LGamma", "mindspore.nn.LBeta"),
    kind="silent",
    since="2.9.0",
    seen="It shows where the true result is near 0. For 2 in Float16, LGamma gave 0.001, and now gives "
    "0.005.",
    remedy="Compute it in Float32, where the gap is below 1e-6.",
    evidence=Evidence(measured=("2.8.0", "2.9.0")),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/rare_calls.py::log_gamma_in_half_precision",),
    no_shim="the old kernel is gone",
    scan=(Rule(),),
    scan_samples=(ScanSample("nn.{}()", found="LGamma", not_found="ReLU"),),
    calls=(CallRule("nn.LGamma nn.LBeta", "values", "-nan"),),
)
