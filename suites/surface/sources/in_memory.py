"""Sources that read no file."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from survey import contents, plain, reader

from mscompat import case
from observing import outcome
from pipelines import column, epochs, rows


def generated(source, names="x", **options):
    return ds.GeneratorDataset(source, names, **{"shuffle": False, **options})


@case
def generator_array_layouts():
    grid = np.arange(6, dtype=np.int16).reshape(2, 3)

    def through(value):
        return contents(generated([(value,)]))

    return {
        "transposed": through(grid.T),
        "reversed": through(grid[:, ::-2]),
        "broadcast": through(np.broadcast_to(grid[0], (2, 3))),
        "half precision": through(grid.astype(np.float16) / 3),
        "largest unsigned": through(np.array([2**64 - 1], np.uint64)),
        "empty": outcome(lambda: through(np.zeros((0, 2), np.float32))),
        "big-endian": outcome(lambda: through(grid.astype(">i4"))),
        "masked": outcome(lambda: through(np.ma.masked_less(grid, 2))),
        "complex": outcome(lambda: through(grid * 1j)),
        "dates": outcome(lambda: through(np.array(["2020-01-01"], "datetime64[D]"))),
        "none": outcome(lambda: through(None)),
    }


@case
def generator_text_values():
    def through(value):
        return contents(generated([(value,)]))

    return {
        "words": through([["a", ""], ["naïve", "猫 "]]),
        "transposed": through(np.array([["a", "b"], ["c", "d"]]).T),
        "bytes": through([b"\xff\x01", b"a"]),
        "zero inside a str": outcome(lambda: through("a\0b")),
        "zero inside bytes": outcome(lambda: through(b"a\0b")),
    }


class Claiming:
    """Yields three rows, whatever length it claims."""

    def __init__(self, length):
        self.length = length

    def __len__(self):
        return self.length

    def __iter__(self):
        return iter([(n,) for n in range(3)])


class Unsized:
    def __getitem__(self, index):
        return (index,)


@case
def generator_lengths():
    def seen(data):
        return {"size": data.get_dataset_size(), "epochs": epochs(data, 2)}

    growing = [(0,), (1,)]
    made_before = generated(growing)
    growing.append((2,))
    return {
        "zip": seen(generated(zip([4, 5], [6, 7]), ["x", "y"])),
        "cut short": seen(generated(Claiming(3), num_samples=2)),
        "grown since": seen(made_before),
        "claims too few": outcome(lambda: seen(generated(Claiming(2)))),
        "claims too many": outcome(lambda: seen(generated(Claiming(5)))),
        "empty": outcome(lambda: seen(generated([]))),
    }


@case
def generator_refuses_indexing_without_a_length():
    return {"read": outcome(lambda: column(generated(Unsized())))}


@case
def generator_declared_columns():
    source = [(np.float32([1, 2]), np.int32(3))]

    def with_schema(shape):
        schema = ds.Schema()
        schema.add_column("pair", ms.float32, shape)
        schema.add_column("label", ms.int32, [])
        return contents(generated(source, None, schema=schema))

    return {
        "types": contents(generated(source, ["pair", "label"], column_types=[ms.float32, ms.int32])),
        "schema": with_schema([2]),
        "schema of another shape": outcome(lambda: with_schema([3])),
        "too few types": outcome(lambda: contents(generated(source, ["a", "b"], column_types=[ms.float32]))),
    }


@case
def generator_added_sampler():
    data = generated([(10 * n,) for n in range(7)], num_shards=2, shard_id=1)
    before = column(data)
    returned = data.add_sampler(ds.SequentialSampler(1, 2))
    return {"before": before, "returns": returned, "after": epochs(data, 2), "size": data.get_dataset_size()}


@case
def generator_refuses_a_class_sampler():
    data = generated([(n % 2,) for n in range(4)], "label")
    return {"adding": outcome(lambda: data.add_sampler(ds.PKSampler(1)))}


@case
def numpy_slices_options():
    def sliced(**options):
        return ds.NumpySlicesDataset((np.arange(5), np.eye(5, 2, dtype=np.float16)), ["x", "y"], **options)

    ds.config.set_seed(3)
    data = sliced()
    first, second = reader(data), reader(data)
    return {
        "in order": contents(sliced(shuffle=False)),
        "two readers": [[plain(one)["x"], plain(other)["x"]] for one, other in zip(first, second)],
        "two epochs of a shard": epochs(sliced(num_shards=2, shard_id=1), 2),
        "three samples": epochs(sliced(num_samples=3), 2),
        "default names": ds.NumpySlicesDataset(([1], [2])).get_col_names(),
        "renamed dict": contents(ds.NumpySlicesDataset({"b": [1], "a": [2.5]}, ["x", "y"])),
        "ragged rows": outcome(lambda: contents(ds.NumpySlicesDataset([[1], [2, 3]], shuffle=False))),
        "uneven columns": outcome(lambda: rows(ds.NumpySlicesDataset(([1], [2, 3])))),
        "no rows": outcome(lambda: rows(ds.NumpySlicesDataset([]))),
    }


@case
def padded_samples():
    samples = [{"b": np.float16([1.5, 2]), "a": "pad"}, {"a": "other", "b": np.float16([0.25])}]
    data = ds.PaddedDataset(samples)
    return {
        "read": contents(data),
        "columns": data.get_col_names(),
        "size": data.get_dataset_size(),
        "two epochs": epochs(data, 2),
        "missing key": outcome(lambda: rows(ds.PaddedDataset([{"a": 1}, {"b": 2}]))),
        "no samples": outcome(lambda: rows(ds.PaddedDataset([]))),
    }


@case
def random_rows():
    def drawn(total_rows=3, **options):
        schema = ds.Schema()
        schema.add_column("image", ms.uint8, [2, 2])
        schema.add_column("label", ms.int16, [1])
        return ds.RandomDataset(total_rows, schema, num_parallel_workers=1, **options)

    ds.config.set_seed(3)
    return {
        "read": contents(drawn()),
        "two epochs of one column": epochs(drawn(columns_list=["label"]), 2),
        "sizes": [
            [data.get_dataset_size(), len(rows(data))]
            for data in (drawn(5, num_samples=2), drawn(5, num_shards=2, shard_id=1))
        ],
        "negative rows": outcome(lambda: len(rows(drawn(-1)))),
    }
