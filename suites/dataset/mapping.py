"""map: its arguments, and what becomes of columns."""

import mindspore.dataset as ds
import numpy as np

from mscompat import case
from pipelines import column, numbers, rows


def pairs():
    return ds.NumpySlicesDataset({"a": [1, 2], "b": [10, 20]}, shuffle=False)


@case
def defaults_to_the_first_column():
    return rows(pairs().map(lambda value: -value))


@case
def one_column_into_two():
    data = pairs().map(lambda a: (a, a * 0.5), ["a"], ["whole", "half"])
    return data.get_col_names(), rows(data)


@case
def two_columns_into_one():
    data = pairs().map(lambda b, a: b - a, ["b", "a"], ["gap"])
    return data.get_col_names(), rows(data)


@case
def operations_apply_in_order():
    return column(numbers(3).map([lambda x: x + 1, lambda x: x * 10], "x"))


@case(may_raise=TypeError)
def column_order_none():
    return column(numbers(2).map(lambda x: x, ["x"], column_order=None))


@case(may_raise=TypeError)
def workers_as_fifth_positional_argument():
    return column(numbers(3).map(lambda x: x + 1, ["x"], ["x"], None, 1))


@case
def editing_the_input_leaves_the_source():
    source = [(np.zeros(2, np.int32),)]

    def bump(x):
        x += 1
        return x

    return column(ds.GeneratorDataset(source, ["x"]).map(bump, "x").repeat(2)), source


@case
def worker_processes_keep_row_order():
    return column(numbers(8).map(lambda x: x * 2, "x", num_parallel_workers=2, python_multiprocessing=True))


@case(may_raise=RuntimeError)
def unknown_input_column():
    return column(numbers(2).map(lambda x: x, "y"))


@case(may_raise=RuntimeError)
def error_in_the_function_reaches_the_reader():
    return column(numbers(2).map(lambda x: {}[int(x)], "x"))
