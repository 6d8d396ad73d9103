from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.scanning import may_batch_one_dict

CHANGE = Change(
    id="dict-batch-of-one",
    title="A batch of one dict gets a batch axis",
    api=("mindspore.dataset.Dataset.batch",),
    kind="silent",
    since="2.5.0",
    last_without="2.0.0",
    seen="In a column of dicts, a batch of one row, such as a last batch, used to be that row's dict "
    "unchanged. Now its values have a leading axis of 1, like those of larger batches.",
    remedy="Remove any code that adds the axis, or pass `drop_remainder=True`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=(
        "dataset/conversions.py::last_batch_of_dicts",
        "operators/reported.py::dict_that_is_batched_in_two_epochs",
    ),
    no_shim="rows are stacked in C++, and the old shape disagreed with that of the other batches",
    scan=(Rule(may_batch_one_dict),),
    scan_samples=(ScanSample("ds.GeneratorDataset([{}(a=1)]).batch(2)", found="dict", not_found="make"),),
)
