"""FileWriter, FileReader and MindPage."""

import os

import numpy as np
from mindspore.mindrecord import FileReader, FileWriter, MindPage

from mscompat import case
from pipelines import numbers


def write(schema, records, index=None, **options):
    writer = FileWriter("a.mindrecord", **options)
    writer.add_schema(schema, "rows")
    if index:
        writer.add_index(index)
    writer.write_raw_data(records)
    writer.commit()


def write_labels(count, **options):
    write({"i": {"type": "int32"}}, [{"i": n} for n in range(count)], **options)


def read_back():
    return list(FileReader("a.mindrecord").get_next())


FIELDS = {
    "int64": ({"type": "int64"}, 2**40),
    "float32": ({"type": "float32"}, 0.1),
    "string": ({"type": "string"}, "naïve"),
    "bytes": ({"type": "bytes"}, b"\x00\xff"),
    "matrix": ({"type": "float64", "shape": [2, -1]}, np.arange(6.0).reshape(2, 3)),
}


@case(each=FIELDS)
def round_trip(field):
    kind, value = field
    write({"i": {"type": "int32"}, "v": kind}, [{"i": 0, "v": value}])
    return read_back()


@case
def files_of_three_shards():
    write_labels(5, shard_num=3)
    return sorted(name for name in os.listdir() if "mindrecord" in name)


@case
def append():
    write_labels(2)
    writer = FileWriter.open_for_append("a.mindrecord")
    writer.write_raw_data([{"i": 9}])
    writer.commit()
    return read_back()


@case(may_raise=(RuntimeError, TypeError, ValueError))
def row_of_the_wrong_type():
    write({"i": {"type": "int32"}}, [{"i": 1}, {"i": "two"}, {"i": 3}])
    return read_back()


@case(may_raise=RuntimeError)
def existing_file_is_not_overwritten():
    write_labels(1)
    write_labels(2)
    return read_back()


@case
def saved_from_a_dataset():
    numbers(3).save("a.mindrecord")
    return read_back()


@case
def page_by_category():
    schema = {"i": {"type": "int32"}, "kind": {"type": "string"}}
    write(schema, [{"i": n, "kind": "ab"[n % 2]} for n in range(5)], index=["kind"])
    page = MindPage("a.mindrecord")
    page.category_field = "kind"
    return page.candidate_fields, page.read_at_page_by_name("a", 0, 2)


@case(may_raise=AttributeError)
def page_can_be_closed():
    write_labels(1)
    return [MindPage("a.mindrecord").close()]
