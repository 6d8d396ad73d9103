"""Sources that read arrays and text files."""

from pathlib import Path

import mindspore.dataset as ds
import numpy as np

from mscompat import case
from pipelines import column, numbers, rows

SLICES = {
    "list": [[1, 2], [3, 4]],
    "tuple": (np.eye(2, dtype=np.float32), np.array([7, 8], np.uint8)),
    "dict": {"b": [1.5, 2.5], "a": ["x", "yz"]},
}


@case(each=SLICES)
def numpy_slices_of_a(source):
    data = ds.NumpySlicesDataset(source, shuffle=False)
    return data.get_col_names(), rows(data)


@case
def padded_rows_even_out_shards():
    def shard(shard_id):
        data = numbers(5) + ds.PaddedDataset([{"x": np.array(-1)}])
        data.use_sampler(ds.DistributedSampler(2, shard_id, shuffle=False))
        return column(data)

    return [shard(0), shard(1)]


@case
def text_file_lines():
    Path("lines.txt").write_bytes("first\n\n  padded \r\nnaïve\nno newline".encode())
    return column(ds.TextFileDataset("lines.txt", shuffle=False))


@case
def text_file_shards():
    Path("lines.txt").write_text("".join(f"{n}\n" for n in range(7)))
    return [
        column(ds.TextFileDataset("lines.txt", shuffle=False, num_shards=3, shard_id=n)) for n in range(3)
    ]


@case
def csv_header_and_quoting():
    Path("table.csv").write_text('name,note\nada,"a, b"\nbob,"say ""hi"""\n')
    return rows(ds.CSVDataset("table.csv", shuffle=False))


@case
def csv_types_follow_defaults():
    Path("table.csv").write_text("1;2.5;x\n-3;1e3;y\n")
    data = ds.CSVDataset("table.csv", ";", [0, 0.0, ""], ["int", "float", "str"], shuffle=False)
    return rows(data)


@case(may_raise=RuntimeError)
def csv_row_with_too_few_fields():
    Path("table.csv").write_text("a,b\n1,2\n3\n")
    return rows(ds.CSVDataset("table.csv", shuffle=False))


@case(may_raise=ValueError)
def missing_text_file():
    return column(ds.TextFileDataset("absent.txt"))
