"""CSV, TFRecord and MindRecord files, and what OBSMindDataset checks before it connects."""

import gzip
import inspect
import json
from pathlib import Path

import mindspore.dataset as ds
import numpy as np
from survey import Source, contents, lines, plain, reader, write

from mscompat import case
from observing import files_left, outcome
from tfrecords import write_tfrecord


def csv_files():
    return {
        "a.csv": lines("id,name", "1,x", '2,"y, z"', "3,naïve"),
        "b.csv": lines("id,name", "4,", "5,w"),
        "c.tsv": "no, header\t7",
    }


def tfrecord_files():
    def encoded(numbers, compress=bytes):
        examples = [{"id": [n], "pair": [n / 4, -1.5], "name": [b"row%d" % n]} for n in numbers]
        path = Path(write_tfrecord("scratch", examples, compress))
        content = path.read_bytes()
        path.unlink()
        return content

    columns = {"id": {"type": "int64", "rank": 0}, "pair": {"type": "float32", "rank": 2, "shape": [2, 1]}}
    return {
        "a.tfrecord": encoded([1, 2, 3]),
        "b.tfrecord": encoded([4, 5]),
        "c.tfrecord": encoded([6]),
        "d.gz": encoded([7, 8], gzip.compress),
        "schema.json": json.dumps({"datasetType": "TF", "numRows": 4, "columns": columns}),
    }


SOURCES = {
    "CSVDataset": Source(
        "CSVDataset",
        csv_files,
        {"column_defaults": [0, ""]},
        {"dataset_files": "data/c.tsv", "column_names": ["left", "right"], "field_delim": "\t"},
        dataset_files="data/*.csv",
    ),
    "TFRecordDataset": Source(
        "TFRecordDataset",
        tfrecord_files,
        {"columns_list": ["pair", "id"], "num_shards": 4, "shard_id": 3, "shard_equal_rows": True},
        {"schema": "data/schema.json"},
        {"dataset_files": "data/d.gz", "compression_type": "GZIP"},
        dataset_files="data/*.tfrecord",
    ),
}


@case(each=SOURCES)
def read(source):
    return source.survey()


def csv(text, **options):
    write({"table.csv": text})
    return contents(ds.CSVDataset("data/table.csv", shuffle=False, num_parallel_workers=1, **options))


@case
def csv_as_users_save_it():
    return {
        "line break in quotes": csv('a,b\n"1\n2",3\n'),
        "no last line break": csv("a,b\n1,2"),
        "byte order mark": outcome(lambda: csv("\ufeffa,b\n1,2\n")),
        "blank lines": outcome(lambda: csv("a,b\n\n1,2\n\n")),
        "spaces": outcome(lambda: csv("a, b\n 1 , 2\n")),
        "quoted header": outcome(lambda: csv('"a","b"\n1,2\n')),
        "header alone": outcome(lambda: csv("a,b\n")),
        "repeated name": outcome(lambda: csv("a,a\n1,2\n")),
        "open quote": outcome(lambda: csv('a,b\n"1,2\n')),
        "too many fields": outcome(lambda: csv("a,b\n1,2,3\n")),
    }


@case
def csv_numbers():
    def parsed(field, default):
        return csv(f"{field},x\n", column_defaults=[default, ""], column_names=["value", "other"])

    return {
        "int": parsed("-7", 0),
        "float": parsed("2.5e-1", 0.0),
        "fraction as int": outcome(lambda: parsed("2.75", 0)),
        "too large an int": outcome(lambda: parsed("3000000000", 0)),
        "word as float": outcome(lambda: parsed("many", 0.0)),
        "nan": outcome(lambda: parsed("nan", 0.0)),
        "empty int": outcome(lambda: parsed("", 4)),
        "empty str": outcome(lambda: parsed("", "unknown")),
    }


def tfrecord(examples, **column):
    schema = ds.Schema()
    if column:
        schema.add_column("x", **column)
    path = write_tfrecord("examples", [{"x": values} for values in examples])
    return contents(
        ds.TFRecordDataset(path, schema if column else None, shuffle=False, num_parallel_workers=1)
    )


@case
def tfrecord_features():
    return {
        "ragged": tfrecord([[1], [2, 3]]),
        "narrowed": outcome(lambda: tfrecord([[300, -1]], de_type="uint8", shape=[2])),
        "half precision": outcome(lambda: tfrecord([[0.1, 2.5]], de_type="float16", shape=[2])),
        "wrong shape": outcome(lambda: tfrecord([[1, 2, 3]], de_type="int64", shape=[2])),
        "several strings": outcome(lambda: tfrecord([[b"a", b"bcd"]], de_type="string", shape=[2])),
        "several byte strings": outcome(lambda: tfrecord([[b"a", b"bcd"]])),
    }


@case
def mindrecord_files():
    from mindspore.mindrecord import FileWriter

    writer = FileWriter("part", shard_num=2)
    writer.add_schema(
        {"id": {"type": "int32"}, "name": {"type": "string"}, "pair": {"type": "float32", "shape": [-1]}}
    )
    # Which part gets the odd row of an odd number varies from run to run.
    writer.write_raw_data([{"id": n, "name": f"row{n}", "pair": np.float32([n / 4, 1])} for n in range(6)])
    writer.commit()
    written = files_left()

    def opened(files="part0", **options):
        return ds.MindDataset(files, num_parallel_workers=1, **{"shuffle": False, **options})

    iterator = reader(opened(columns_list=["id"], num_samples=3), 2)
    return {
        "one name reads every part": contents(opened()),
        "a list reads its own": contents(opened(["part1"], columns_list=["name"])),
        "two epochs of three samples": [list(map(plain, iterator)) for _ in range(2)],
        "size": opened().get_dataset_size(),
        "files left": sorted(set(files_left()) - set(written)),
        "absent column": outcome(lambda: contents(opened(columns_list=["absent"]))),
        "absent file": outcome(lambda: contents(opened("absent"))),
    }


@case
def object_store_refuses_bad_arguments():
    """None gets as far as the SDK, which no release depends on."""

    def refusal(**wrong):
        options = {"dataset_files": ["obs://bucket/a"], "ak": "a", "sk": "s", "sync_obs_path": "obs://bucket"}
        return outcome(lambda: ds.OBSMindDataset(**{**options, "server": "http://127.0.0.1:0", **wrong}))

    return {
        "one file": refusal(dataset_files="obs://bucket/a"),
        "a number for a file": refusal(dataset_files=[1]),
        "server without a scheme": refusal(server="127.0.0.1:0"),
        "key as bytes": refusal(ak=b"a"),
        "one column": refusal(columns_list="id"),
        "shuffle as a word": refusal(shuffle="files"),
        "shards without an id": refusal(num_shards=2),
        "shard past the last": refusal(num_shards=2, shard_id=2),
        "equal rows as a number": refusal(shard_equal_rows=1),
    }


@case(may_raise=TypeError)
def arguments_of_sync_wait_for_dataset():
    """The call itself would wait for an object store."""
    call = inspect.signature(ds.sync_wait_for_dataset).bind(rank_id=0, rank_size=2, current_epoch=1)
    return {"arguments": call.args}


@case
def csv_shard_that_starts_with_a_quote():
    """So far every release puts the last field of the row before in front of this one."""
    return csv(lines("a,b", "1,x", "2,y", '"3",z', "4,w"), num_shards=2, shard_id=1)


@case
def tfrecord_schema_of_another_type():
    return {
        "floats as float64": outcome(lambda: tfrecord([[0.5, 2.5]], de_type="float64", shape=[2])),
        # The reverse corrupts the heap.
        "float as int32": outcome(lambda: tfrecord([[1.5]], de_type="int32", shape=[1])),
        "integers as bool": outcome(lambda: tfrecord([[1, 0]], de_type="bool", shape=[2])),
        "integers as string": outcome(lambda: tfrecord([[1]], de_type="string", shape=[1])),
    }


@case
def tfrecord_byte_strings_as_uint8():
    return tfrecord([[b"a", b"bcd"]], de_type="uint8", shape=[2, -1])
