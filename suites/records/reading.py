"""MindDataset."""

import os

import mindspore.dataset as ds
from mindspore.mindrecord import FileWriter

from mscompat import case
from pipelines import column, epochs, rows


def written(count, name="a.mindrecord", start=0):
    writer = FileWriter(name)
    writer.add_schema({"i": {"type": "int32"}, "label": {"type": "int32"}, "blob": {"type": "bytes"}}, "rows")
    writer.add_index(["label"])
    writer.write_raw_data([{"i": n, "label": n % 3, "blob": b"xy"} for n in range(start, start + count)])
    writer.commit()
    return name


@case
def bytes_field():
    return rows(ds.MindDataset(written(1), ["blob"]))


@case
def column_names_and_size():
    data = ds.MindDataset(written(4), shuffle=False)
    return data.get_col_names(), data.get_dataset_size()


@case(each={"even": 12, "uneven": 7})
def rows_of_each_shard(count):
    name = written(count)
    return [column(ds.MindDataset(name, ["i"], shuffle=False, num_shards=3, shard_id=n)) for n in range(3)]


@case
def padded_shard():
    padding = {"padded_sample": {"i": -1}, "num_padded": 1}
    return column(ds.MindDataset(written(5), ["i"], shuffle=False, num_shards=2, shard_id=1, **padding))


@case(each={"global": ds.Shuffle.GLOBAL, "files": ds.Shuffle.FILES, "infile": ds.Shuffle.INFILE})
def seeded_shuffle(level):
    ds.config.set_seed(4)
    names = [written(3, f"{part}.mindrecord", start=3 * part) for part in range(3)]
    return epochs(ds.MindDataset(names, ["i"], shuffle=level), 2)


@case
def two_rows_of_each_class():
    # Only the classes: 2.0.0 picks the rows within a class at random, whatever the seed.
    return column(ds.MindDataset(written(9), ["label"], sampler=ds.PKSampler(2)))


@case(may_raise=RuntimeError)
def index_file_is_missing():
    os.remove(written(2) + ".db")
    return column(ds.MindDataset("a.mindrecord", ["i"], shuffle=False))
