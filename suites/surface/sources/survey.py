"""The questions that are put to every source, about files that the case writes under data/."""

import os
import shutil
import zlib
from pathlib import Path

import mindspore.dataset as ds

from observing import files_left, outcome
from pipelines import rows

ROOT = Path("data")


def write(files):
    for name, content in files.items():
        path = ROOT / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def lines(*texts):
    return "".join(f"{text}\n" for text in texts)


def plain(row):
    """Plain values, but a shape and a checksum for a long array of integers."""
    return {
        name: f"{array.shape} {zlib.crc32(array.tobytes()):08x}"
        if array.dtype.kind in "iu" and array.size > 18
        else array.tolist()
        for name, array in row.items()
    }


def contents(data, sort=False):
    """One epoch: the types that occur in each column, and the rows."""
    read, types = rows(data), {}
    for row in read:
        for name, array in row.items():
            types.setdefault(name, set()).add(
                {"U": "str", "S": "bytes"}.get(array.dtype.kind, array.dtype.name)
            )
    values = [plain(row) for row in read]
    return {
        "types": {name: " ".join(sorted(found)) for name, found in types.items()},
        "rows": sorted(values, key=repr) if sort else values,
    }


def reader(data, epochs=1):
    return data.create_dict_iterator(num_epochs=epochs, output_numpy=True)


class Source:
    """A dataset class, its files, options to read it with once each, and options for the whole survey.

    `listed` marks a reader that keeps the file system's order of a folder, so its rows get sorted here.
    `dies_on` names the one question that is left out because MindSpore crashes or hangs on it.
    """

    def __init__(self, name, files=dict, /, *variants, listed=False, dies_on=None, **options):
        self.name, self.files, self.variants = name, files, variants
        self.listed, self.dies_on = listed, dies_on
        takes_no_folder = options.keys() & {"dataset_file", "dataset_files", "num_images"}
        self.options = options if takes_no_folder else {"dataset_dir": str(ROOT), **options}

    def open(self, **options):
        return getattr(ds, self.name)(**{"num_parallel_workers": 1, **self.options, **options})

    def survey(self):
        os.umask(0o022)
        files = self.files()
        write(files)
        written = set(files_left())
        ds.config.set_seed(3)
        found = {**self._in_order(), **self._metadata(), **self._orders()}
        for options in self.variants:
            found[", ".join(f"{name}={value}" for name, value in options.items())] = self._in_order(**options)
        found["files left"] = {path: oct(os.stat(path).st_mode) for path in set(files_left()) - written}
        texts = {path: text.replace("\n", "\r\n") for path, text in files.items() if isinstance(text, str)}
        if texts and self.dies_on != "CRLF":
            write(texts)
            found["saved with CRLF"] = outcome(self._in_order)
        return {**found, "refusals": self._refusals()}

    def _in_order(self, **options):
        data = self.open(shuffle=False, **options)
        return {**contents(data, self.listed), "size": data.get_dataset_size()}

    def _metadata(self):
        data = self.open(shuffle=False)
        return {
            "columns": data.get_col_names(),
            "classes": outcome(lambda: data.num_classes()),  # a number on FakeImageDataset
            "class indexing": outcome(data.get_class_indexing),
        }

    def _orders(self):
        """Rows are named by their place in an unshuffled epoch, which no file system alters."""
        known = [plain(row) for row in rows(self.open(shuffle=False))]

        def places(read):
            return [known.index(row) if row in known else row for row in map(plain, read)]

        def epochs(data):
            iterator = reader(data, 2)
            return [places(iterator), places(iterator)]

        last = self.open(shuffle=False, num_shards=3, shard_id=2, num_parallel_workers=2)
        few = self.open(num_samples=3)
        first = reader(few)
        head = [next(first)]
        second = places(reader(few))
        return {
            "two readers of three samples": [places(head + list(first)), second],
            "two epochs by default": epochs(self.open()),
            "two epochs of the first of two shards": epochs(self.open(num_shards=2, shard_id=0)),
            "last of three shards": {"rows": places(rows(last)), "size": last.get_dataset_size()},
            "more samples than rows": places(rows(self.open(shuffle=False, num_samples=len(known) + 2))),
        }

    def _refusals(self):
        def count(**options):
            return outcome(lambda: len(rows(self.open(shuffle=False, **options))))

        found = {
            "shard past the last": count(num_shards=2, shard_id=2),
            "shards without an id": count(num_shards=2),
            "negative samples": count(num_samples=-1),
            "unknown usage": count(usage="unknown"),
        }
        shutil.rmtree(ROOT, ignore_errors=True)
        found["no folder"] = count()
        if self.dies_on != "empty folder":
            ROOT.mkdir()
            found["empty folder"] = count()
        return found
