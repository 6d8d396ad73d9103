"""Operations that reorder, cut and join datasets."""

import mindspore.dataset as ds

from mscompat import case
from pipelines import column, epochs, numbers, rows

PIPELINES = {
    "take": lambda: numbers(6).take(4),
    "take_more_than_there_is": lambda: numbers(3).take(9),
    "skip": lambda: numbers(6).skip(4),
    "repeat_then_batch": lambda: numbers(3).repeat(2).batch(2),
    "batch_then_repeat": lambda: numbers(3).batch(2).repeat(2),
    "filter": lambda: numbers(7).filter(lambda x: x % 3 == 0, ["x"]),
    "concat": lambda: numbers(2) + numbers(3),
    "flat_map": lambda: numbers(3).flat_map(lambda x: numbers(int(x) + 1)),
    "apply": lambda: numbers(5).apply(lambda data: data.skip(1).batch(2)),
}


@case(each=PIPELINES)
def size_and_rows(build):
    return build().get_dataset_size(), column(build())


@case
def zip_stops_at_the_shorter():
    return rows(ds.zip((numbers(3), numbers(2).rename("x", "y"))))


@case(may_raise=RuntimeError)
def zip_refuses_a_repeated_name():
    return rows(ds.zip((numbers(2), numbers(2))))


@case
def project_sets_column_order():
    data = ds.NumpySlicesDataset({"a": [1], "b": [2], "c": [3]}).project(["c", "a"])
    return data.get_col_names(), next(data.create_tuple_iterator(num_epochs=1, output_numpy=True))


@case
def split_by_fractions():
    return [column(part) for part in numbers(7).split([0.5, 0.5], randomize=False)]


@case
def seeded_split():
    ds.config.set_seed(3)
    return [column(part) for part in numbers(10).split([7, 3])]


@case
def seeded_shuffle_shard_and_batch():
    ds.config.set_seed(1)
    return column(ds.NumpySlicesDataset(list(range(12)), ["x"], num_shards=2, shard_id=1).shuffle(4).batch(4))


@case(each={"small_buffer": 3, "whole": 10})
def seeded_shuffle_over_epochs(buffer_size):
    ds.config.set_seed(5)
    return epochs(numbers(10).shuffle(buffer_size), 3)


@case
def shapes_and_types_before_reading():
    data = ds.NumpySlicesDataset({"a": [[1.0, 2.0]] * 4, "b": [1] * 4}, shuffle=False).batch(2).repeat(3)
    return data.output_shapes(), data.output_types(), data.get_repeat_count()
