"""What iterators yield, and what they share with the source."""

import mindspore.dataset as ds
import numpy as np

from mscompat import case
from pipelines import numbers


@case
def tuple_rows_are_tensors():
    return list(numbers(2).create_tuple_iterator(num_epochs=1))


@case
def dict_rows_are_tensors():
    data = ds.NumpySlicesDataset({"f": [0.5], "b": [True], "u": np.array([3], np.uint8)})
    return list(data.create_dict_iterator(num_epochs=1))


@case
def plain_iteration():
    return list(numbers(3).batch(2))


@case
def string_column_type():
    row = next(ds.NumpySlicesDataset({"s": ["ab"]}, shuffle=False).create_dict_iterator(num_epochs=1))
    return type(row["s"]).__name__, hasattr(row["s"], "asnumpy")


@case
def editing_a_tensor_leaves_the_source():
    source = [(np.zeros(2, np.float32),)]
    data = ds.GeneratorDataset(source, ["x"], shuffle=False)
    seen = []
    for _ in range(3):
        for (x,) in data.create_tuple_iterator(num_epochs=1):
            x[0] = x[0] + 1
            seen.append(x.asnumpy().tolist())
    return {"epochs": seen, "source": source[0][0]}


@case
def editing_an_array_leaves_the_source():
    source = [(np.zeros(2, np.float32),)]
    for (x,) in ds.GeneratorDataset(source, ["x"]).create_tuple_iterator(num_epochs=1, output_numpy=True):
        x += 1
    return source


@case
def two_iterators_are_independent():
    data = numbers(3)
    first, second = (data.create_tuple_iterator(num_epochs=1, output_numpy=True) for _ in range(2))
    return [next(iterator)[0].item() for iterator in (first, first, second, first, second)]


@case(may_raise=RuntimeError)
def reading_past_the_last_epoch():
    iterator = numbers(2).create_tuple_iterator(num_epochs=1, output_numpy=True)
    return list(iterator), list(iterator)


@case
def config_defaults():
    names = (
        "prefetch_size",
        "seed",
        "enable_shared_mem",
        "enable_watchdog",
        "multiprocessing_timeout_interval",
    )
    return {name: getattr(ds.config, f"get_{name}")() for name in names}
