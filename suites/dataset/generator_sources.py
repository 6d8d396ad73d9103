"""GeneratorDataset: what it accepts as a source, and what it makes of the values."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np

from mscompat import case
from pipelines import column, epochs, rows


class Squares:
    def __len__(self):
        return 6

    def __getitem__(self, index):
        return np.array(index * index)


class Countdown:
    def __iter__(self):
        return iter([(np.array(n),) for n in (3, 2, 1)])


def three_rows():
    for n in range(3):
        yield (np.array(n),)


SOURCES = {
    "function": lambda: three_rows,
    "generator_object": three_rows,
    "iterable": Countdown,
    "random_access": Squares,
}


@case(each=SOURCES)
def two_epochs_of(make_source):
    return epochs(ds.GeneratorDataset(make_source(), ["x"], shuffle=False), 2)


@case
def column_types_from_python_values():
    source = [(1, 2.5, True, "text", b"raw", [1, 2], np.float16(0.5))]
    return rows(ds.GeneratorDataset(source, ["int", "float", "bool", "str", "bytes", "list", "half"]))


@case
def dict_as_a_column():
    source = [({"ids": np.array([1, 2]), "weight": 0.5},)]
    return rows(ds.GeneratorDataset(source, ["features"]))


@case(may_raise=RuntimeError)
def declared_column_type_that_does_not_match():
    return rows(ds.GeneratorDataset(three_rows, ["x"], column_types=[ms.float32]))


@case(may_raise=RuntimeError)
def more_names_than_columns():
    return rows(ds.GeneratorDataset(three_rows, ["x", "y"]))


@case(may_raise=RuntimeError)
def error_in_the_source_reaches_the_reader():
    def source():
        yield (np.array(0),)
        raise KeyError("lost row")

    return column(ds.GeneratorDataset(source, ["x"]))


@case
def shuffles_by_default():
    ds.config.set_seed(1)
    return epochs(ds.GeneratorDataset(Squares(), ["x"]), 2)


@case
def num_samples_cuts_a_function_source():
    data = ds.GeneratorDataset(three_rows, ["x"], num_samples=2)
    return data.get_dataset_size(), column(data)


@case
def threads_keep_row_order():
    data = ds.GeneratorDataset(
        Squares(), ["x"], shuffle=False, num_parallel_workers=2, python_multiprocessing=False
    )
    return column(data)


@case
def worker_processes_keep_row_order():
    return column(ds.GeneratorDataset(Squares(), ["x"], shuffle=False, num_parallel_workers=2))


@case(may_raise=TypeError)
def batch_sampler_with_collate_fn():
    batches = [[0, 1], [2, 3, 4]]
    data = ds.GeneratorDataset(
        list(range(5)), ["x"], batch_sampler=batches, collate_fn=lambda items: np.array([sum(items)])
    )
    return column(data)


@case(may_raise=(TypeError, ValueError))
def batch_sampler_refuses_shuffle():
    return column(ds.GeneratorDataset(list(range(4)), ["x"], batch_sampler=[[0, 1]], shuffle=True))
