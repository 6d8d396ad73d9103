"""batch and its relatives."""

import mindspore.dataset as ds
import numpy as np

from mscompat import case
from pipelines import column, numbers, rows


def ragged():
    return ds.GeneratorDataset([(np.arange(1, n + 1),) for n in (1, 3, 2, 4)], ["x"], shuffle=False)


@case(each={"kept": False, "dropped": True})
def remainder(drop):
    data = numbers(7).batch(3, drop_remainder=drop)
    return data.get_dataset_size(), data.get_batch_size(), rows(data)


@case
def size_from_a_function():
    return column(numbers(7).batch(lambda info: info.get_batch_num() + 1))


@case
def per_batch_map_sees_the_batch_number():
    def shift(items, info):
        return ([item + 100 * info.get_batch_num() for item in items],)

    return column(numbers(6).batch(2, per_batch_map=shift, input_columns=["x"], num_parallel_workers=1))


@case
def batch_of_batches():
    return rows(numbers(8).batch(2).batch(2))


@case
def strings_take_the_longest_width():
    return rows(ds.NumpySlicesDataset({"s": ["a", "bcd", "ef"]}, shuffle=False).batch(2))


@case(each={"longest": {}, "fixed_shape": {"x": ([3], -1)}})
def padded_to(pad_info):
    return rows(ragged().padded_batch(2, pad_info=pad_info))


@case
def buckets_by_length():
    return column(ragged().bucket_batch_by_length(["x"], [3], [2, 2], pad_info={"x": (None, 0)}))


@case(may_raise=RuntimeError)
def ragged_rows_are_refused():
    return column(ragged().batch(2))


@case(may_raise=ValueError)
def size_zero_is_refused():
    return column(numbers(4).batch(0))
