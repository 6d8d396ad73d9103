"""The corners of pipelines, on which the reference must agree with a real release or decline."""

import sys

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore.dataset import transforms, vision

from mscompat import case, outcome


def source(*values):
    return ds.GeneratorDataset(lambda: ((value,) for value in values), ["x"])


def rows(data):
    return list(data.create_tuple_iterator(num_epochs=1, output_numpy=True))


@case
def arithmetic_in_each_function():
    data = source(np.array(3, np.int32), np.array(4, np.int32)).map(lambda x: x * 2)
    data = data.filter(lambda x: np.uint8(x) + 255 > 255)
    data = data.batch(2, per_batch_map=lambda xs, info: ([np.float32(x) * 0.1 for x in xs],))
    return rows(data), rows(source(ms.Tensor([1.0]))), ms.Tensor(np.float64([3])) * 0.1 > 0.300000001


@case
def casts():
    halves = transforms.TypeCast(ms.float16)(np.array([1.00048828126, 65519.9999]))
    wrapped = transforms.TypeCast(ms.uint32)(np.full(9, 5e9))
    fillings = [("bool", 0.5), ("int32", 1e10), ("uint64", 1e19), ("uint8", -1), ("int64", "text")]
    padded = [
        outcome(lambda kind=kind, value=value: transforms.PadEnd([2], value)(np.ones(1, kind)))
        for kind, value in fillings
    ]
    return halves.tobytes(), wrapped, padded, outcome(lambda: transforms.PadEnd([1], "text")(np.ones(1)))


@case
def transforms_called_directly():
    given = np.array([1])
    in_place = transforms.Compose([lambda x: x.__iadd__(1)])(given)
    between_steps = transforms.Compose([lambda x: [1, 2], lambda x: x * 2])(given)
    refusals = [lambda: vision.Rescale(1e10, 0), lambda: vision.Normalize([np.float32(1)], [2])]
    refused = [outcome(lambda make=make: bool(make())) for make in refusals]
    return given, in_place, between_steps, repr(transforms.OneHot(3)(1)), refused


@case
def sizes_from_functions():
    def sized(size):
        batched = source(1, 2, 3).batch(lambda info: size)
        bucketed = source(1, 2, 3).bucket_batch_by_length(["x"], [1], [1, 2], lambda x: size)
        return outcome(lambda: rows(batched)), outcome(lambda: rows(bucketed))

    return [sized(size) for size in (np.array(2), -1, 1.5, 2**33)]


@case
def batches_of_dicts():
    plain = source({"a": 1}, {"a": 2}).batch(2)
    mapped = source({"a": 1}, {"a": 2}).batch(2, per_batch_map=lambda xs, info: (xs,))
    return repr(rows(plain)), repr(rows(mapped))


@case
def functions_run_apart_from_the_program():
    np.seterr(all="raise")
    return rows(source(1.0).map(lambda x: x / 0)), outcome(lambda: rows(source(1).map(lambda x: sys.exit(1))))


class Overriding(transforms.TypeCast):
    def __call__(self, x):
        return x + 5


DECLINED = {
    "empty_list": lambda: rows(source(1).map(lambda x: [])),
    "text_and_bytes": lambda: rows(source("a", b"b").batch(2)),
    "padding_nothing": lambda: rows(source(np.zeros(0), np.ones(1)).padded_batch(2, pad_info={})),
    "overridden_call": lambda: rows(source(1).map(Overriding(ms.int8))),
    "wide_unsigned": lambda: ms.Tensor(np.uint16([3])) + 2,
    "wider_scalar": lambda: ms.Tensor(np.float16([3])) * ms.Tensor(np.float32(2)),
    "floor_division": lambda: ms.Tensor(np.int32([3])) // 0.1,
    "overflowing_power": lambda: ms.Tensor(np.int32([100])) ** 7,
}


@case(each=DECLINED)
def declined(action):
    return outcome(action)
