from ..model import Change, Evidence
from ..rules import Rule, ScanSample, Use
from ..support.scanning import may_batch_one_dict


def _reads_such_batches(iterator: Use) -> bool:
    stage = iterator.receiver.made_by()
    while stage and stage.name != "batch":
        stage = stage.receiver.made_by()
    return stage is not None and may_batch_one_dict(stage)


CHANGE = Change(
    id="batch-of-one-leaves-dict-alone",
    title="A batch of one dict no longer adds its axis to the source's own dict",
    api=("mindspore.dataset.Dataset.batch",),
    kind="silent",
    since="2.8.0",
    seen="In a column of dicts, a batch of one row, such as a last batch, edited that row's dict. If the "
    "source kept the dict, its values gained one more leading axis in each epoch. They now keep their shape.",
    remedy="Return a new dict for each row, and remove any code that squeezes the extra axes.",
    evidence=Evidence(measured=("2.7.2", "2.8.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/reported.py::dict_that_is_batched_in_two_epochs",),
    no_shim="the old behaviour damaged the source's data",
    scan=(
        Rule(may_batch_one_dict),
        # The shapes show where the batches are read, and `compare` gives that line as the origin.
        Rule(
            _reads_such_batches,
            at="dataset.Dataset.create_dict_iterator dataset.Dataset.create_tuple_iterator",
        ),
    ),
    scan_samples=(
        ScanSample(
            "ds.GeneratorDataset([dict(a=1)]).batch({})",
            found="1, drop_remainder=True",
            not_found="2, drop_remainder=True",
        ),
    ),
)
