"""What suites/records leaves out of the writer, the readers and encryption."""

import importlib
from pathlib import Path

import mindspore.dataset as ds
import numpy as np
from mindspore import mindrecord
from mindspore.mindrecord import FileReader, FileWriter, MindPage

from mscompat import case
from observing import files_left, outcome
from pipelines import column

NAME, KEY = "a.mindrecord", "0123456789abcdef"
SCHEMA = {"i": {"type": "int32"}, "kind": {"type": "string"}, "v": {"type": "float32", "shape": [-1]}}


def records(count):
    return [{"i": n, "kind": "ab"[n % 2], "v": np.arange(n + 1, dtype=np.float32) / 4} for n in range(count)]


def started(fields=tuple(SCHEMA), **options):
    writer = FileWriter(NAME, **options)
    writer.set_header_size(1 << 14)
    writer.set_page_size(1 << 15)
    writer.add_schema({name: SCHEMA[name] for name in fields}, "rows")
    writer.add_index(["kind"])
    return writer


def write(count, **options):
    writer = started(**options)
    writer.write_raw_data(records(count))
    writer.commit()


def numbers_in(reader):
    return [row["i"] for row in reader.get_next()]


@case
def sizes_of_header_and_page():
    write(3)
    wrong = FileWriter("b.mindrecord")
    return {
        "file size": Path(NAME).stat().st_size,
        "permissions": [oct(Path(name).stat().st_mode & 0o777) for name in files_left()],
        "small header": outcome(lambda: wrong.set_header_size(100)),
        "odd page": outcome(lambda: wrong.set_page_size((1 << 15) + 1)),
        "rows": list(FileReader(NAME).get_next()),
    }


@case(may_raise=RuntimeError)
def row_larger_than_a_page_is_refused():
    started().write_raw_data([{"i": 0, "kind": "a", "v": np.ones(1 << 14, np.float32)}])


@case
def rows_given_to_the_writer():
    given = [{"i": "one", "kind": "a", "v": np.ones(1, np.float32)}, {"i": 5}, *records(2)]
    given[-1]["spare"] = 1
    writer = started()
    writer.write_raw_data(given)
    writer.commit()
    return {"list afterwards": given, "stored": list(FileReader(NAME).get_next())}


@case(may_raise=RuntimeError)
def empty_list_is_refused():
    writer = started()
    writer.write_raw_data(records(2))
    writer.write_raw_data([])
    writer.commit()
    return numbers_in(FileReader(NAME))


@case
def overwritten():
    write(4)
    write(2, overwrite=True)
    return files_left(), numbers_in(FileReader(NAME))


@case
def two_readers_at_once():
    write(6, shard_num=2)  # an odd row would go to a shard at random
    whole, part = FileReader(f"{NAME}0", num_consumer=2), FileReader([f"{NAME}1"], columns=["v", "i"])
    seen = {
        "lengths": [whole.len(), part.len()],
        "schemas": [whole.schema(), part.schema()],
        "side by side": list(zip(part.get_next(), whole.get_next())),
        "the rest": numbers_in(whole),
        "a second pass": numbers_in(whole),
        "writeable": next(FileReader(f"{NAME}0").get_next())["v"].flags.writeable,
        "absent column": outcome(lambda: FileReader(f"{NAME}0", columns=["absent"]).len()),
    }
    return {**seen, "closed twice": [whole.close(), whole.close(), part.close()]}


def page_by_kind():
    write(7, fields=("i", "kind"))
    return MindPage(NAME)


@case
def pages_by_id():
    page = page_by_kind()
    page.category_field = "kind"
    return {
        "categories": page.read_category_info(),
        "pages": [page.read_at_page_by_id(0, number, 3) for number in (0, 1)],
        "by name": page.read_at_page_by_name("b", 1, 2),
        "past the end": outcome(lambda: page.read_at_page_by_id(0, 2, 3)),
        "absent category": outcome(lambda: page.read_at_page_by_id(2, 0, 1)),
        "no rows": outcome(lambda: page.read_at_page_by_id(0, 0, 0)),
    }


@case(may_raise=AttributeError)
def category_is_set_by_a_method():
    page = page_by_kind()
    status = page.set_category_field(page.get_category_fields()[0])
    return status == mindrecord.SUCCESS, page.category_field, page.read_at_page_by_name("a", 0, 2)


@case(may_raise=ModuleNotFoundError)
def shard_modules_are_imported():
    modules = ("shardheader", "shardindexgenerator", "shardreader", "shardsegment", "shardwriter")
    limits = importlib.import_module("mindspore.mindrecord.shardutils")
    return limits.MAX_PAGE_SIZE, [
        importlib.import_module(f"mindspore.mindrecord.{n}").__all__ for n in modules
    ]


def flipped(content):
    return bytes(255 - byte for byte in content)


def encipher(source, size, target, key):
    target.write(size.to_bytes(4, "big") + flipped(source.read(size)))


def decipher(source, size, target, key):
    target.write(flipped(source.read(int.from_bytes(source.read(4), "big"))))


@case(may_raise=AttributeError)
def cipher_of_the_user():
    mindrecord.set_enc_key(KEY)
    mindrecord.set_enc_mode(encipher)
    write(3)
    seen = {"ending": Path(NAME).read_bytes()[-18:], "no decipher": outcome(lambda: FileReader(NAME).len())}
    mindrecord.set_dec_mode(decipher)
    seen["rows"] = numbers_in(FileReader(NAME))
    mindrecord.set_dec_mode("AES-GCM")
    seen["wrong cipher"] = outcome(lambda: FileReader(NAME).len())
    seen["unknown cipher"] = outcome(lambda: mindrecord.set_enc_mode("ROT13"))
    return seen


def plain_copies():
    """By name and depth, as a folder between may be named after the file's whole path."""
    return sorted((Path(name).name, name.count("/")) for name in files_left(".decrypt_mindrecord"))


READERS = {
    "FileReader": (lambda: FileReader(NAME), numbers_in),
    "MindDataset": (lambda: ds.MindDataset(NAME, ["i"], 1, shuffle=False), column),
    "MindPage": (lambda: MindPage(NAME), lambda page: page.candidate_fields),
}


@case(each=READERS, may_raise=AttributeError)
def decrypted_copies(row):
    open_file, read = row
    mindrecord.set_enc_key(KEY)
    write(3)
    reader = open_file()
    seen = {"read": read(reader), "while open": plain_copies()}
    del reader
    return {**seen, "once released": plain_copies()}


@case(may_raise=(AttributeError, RuntimeError))
def encrypted_dataset_outlives_another_reader():
    mindrecord.set_enc_key(KEY)
    write(3)
    data = ds.MindDataset(NAME, ["i"], 1, shuffle=False)
    FileReader(NAME).close()
    return column(data)
