from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="scalar-cast-refuses-narrow-types",
    title="`nn.PSNR` and `nn.SSIM` raise, because `scalar_cast` refuses 32-bit types",
    api=("mindspore.nn.PSNR", "mindspore.nn.SSIM", "mindspore.ops.scalar_cast"),
    kind="breaking",
    since="2.5.0",
    seen="`ops.scalar_cast` takes only Int64, Float64 and Bool, and raises ValueError for other types."
    " These two layers ask it for Float32.",
    remedy="Compute the measure with operators. In your own code, use `float()` or `int()`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/methods.py::signal_to_noise_of_two_images",),
    last_without="2.0.0",
    symptoms=(r"ValueError: For 'ScalarCast', the supported type",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(at="nn.PSNR nn.SSIM", error="ValueError"),),
    scan_samples=(ScanSample("nn.{}()", found="PSNR", not_found="MSELoss"),),
    calls=(
        CallRule(
            "nn.PSNR nn.SSIM nn.MSSSIM ops.scalar_cast ops.ScalarCast", "broke", error="For 'ScalarCast'"
        ),
    ),
)
