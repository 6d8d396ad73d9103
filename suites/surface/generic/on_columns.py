"""The transforms for any column: called directly, in a pipeline, and on other types."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore.dataset import transforms
from mindspore.dataset.transforms import Relational

from mscompat import case
from observing import outcome
from pipelines import rows

VALUES = [3, 0, 3, 1]
TYPES = ("bool", "uint8", "int64", "float16", "float32", "float64")

# Each row: the transform with its defaults, then with other arguments.
TRANSFORMS = {
    "Concatenate": lambda: [
        transforms.Concatenate(append=np.array([9], np.int32)),
        transforms.Concatenate(-1, prepend=np.array([7, 8], np.int32)),
    ],
    "Fill": lambda: [transforms.Fill(7), transforms.Fill(-2.7), transforms.Fill(True)],
    "Mask": lambda: [
        transforms.Mask(Relational.EQ, 3),
        *(transforms.Mask(operator, 1, ms.float16) for operator in Relational),
    ],
    "OneHot": lambda: [transforms.OneHot(4), transforms.OneHot(5, smoothing_rate=0.2)],
    "PadEnd": lambda: [transforms.PadEnd([6]), transforms.PadEnd([5], -1), transforms.PadEnd([2], 9)],
    "Slice": lambda: [
        transforms.Slice(slice(1, 3)),
        *(transforms.Slice(part) for part in (-1, [2, 0], slice(0, 4, 2), ..., None)),
    ],
    "TypeCast": lambda: [
        transforms.TypeCast(ms.float32),
        transforms.TypeCast(np.bool_),
        transforms.TypeCast("uint8"),
    ],
}


def mapped(transform, outputs, values):
    data = ds.NumpySlicesDataset({"x": np.array([values, np.flip(values)], np.int32)}, shuffle=False)
    return rows(data.map(transform, "x", outputs, num_parallel_workers=1))


@case(each=TRANSFORMS)
def one_column(make):
    usual, *others = make()
    values = np.array(VALUES, np.int32)
    return {
        "int32": usual(values),
        "other arguments": [transform(values) for transform in others],
        "input is intact": values.tolist() == VALUES,
        "other types": {name: outcome(lambda name=name: usual(values.astype(name))) for name in TYPES},
        "matrix": outcome(lambda: usual(values.reshape(2, 2))),
        "column": outcome(lambda: usual(values.reshape(4, 1))),
        "scalar": outcome(lambda: usual(np.int32(2))),
        "list": outcome(lambda: usual(VALUES)),
        "pipeline": mapped(make()[0], "x", VALUES),
    }


SEVERAL_COLUMNS = {
    "Duplicate": lambda: (transforms.Duplicate(), ["x", "copy"]),
    "Unique": lambda: (transforms.Unique(), ["values", "positions", "counts"]),
}


@case(each=SEVERAL_COLUMNS)
def into_several_columns(make):
    transform, _ = make()
    first, second, *_ = direct = transform(np.array([VALUES], np.int32))
    return {
        "int32": direct,
        "share memory": np.shares_memory(first, second),
        "float16": outcome(lambda: transform(np.array([VALUES], np.float16))),
        "vector": outcome(lambda: transform(np.array(VALUES))),
        "pipeline": mapped(*make(), [VALUES]),
    }


@case
def two_columns_concatenated():
    return transforms.Concatenate()(np.array([1.5, 2.5]), np.array([3.5]))


@case
def on_strings():
    words = np.array(["pear", "", "né"])
    made = {
        "Concatenate": transforms.Concatenate(append=np.array(["end"])),
        "Fill": transforms.Fill("x"),
        "Mask": transforms.Mask(Relational.GT, "o"),
        "PadEnd": transforms.PadEnd([4], "pad"),
        "Slice": transforms.Slice([2, 0]),
    }
    return {name: transform(words).tolist() for name, transform in made.items()}


@case
def casts_that_lose_something():
    return {
        "fractions": transforms.TypeCast(ms.int32)(np.array([-1.7, 0.5, 2.5], np.float32)),
        "wide integers": transforms.TypeCast(ms.uint8)(np.array([-1, 256, 300], np.int32)),
        "to half": transforms.TypeCast(ms.float16)(np.array([1e-8, 0.1, 2049, 1e5], np.float32)),
        "from half": transforms.TypeCast(ms.int64)(np.array([-1.5, 2048], np.float16)),
    }


@case
def casts_of_strings():
    return {
        "to a number": outcome(lambda: transforms.TypeCast(ms.int32)(np.array(["12", "-3"]))),
        "from a number": outcome(lambda: transforms.TypeCast(ms.string)(np.array([12, -3])).tolist()),
    }


@case
def bad_arguments():
    values = np.array(VALUES)
    attempts = {
        "second axis": lambda: transforms.Concatenate(1)(values),
        "text among numbers": lambda: transforms.Fill("x")(values),
        "operator as text": lambda: transforms.Mask("EQ", 1)(values),
        "label past the classes": lambda: transforms.OneHot(3)(values),
        # It lands in the row before, so in the first row it would corrupt the heap.
        "negative label": lambda: transforms.OneHot(4)(-values[1:]),
        "smoothing past one": lambda: transforms.OneHot(4, 1.5)(values),
        "other rank": lambda: transforms.PadEnd([2, 2])(values),
        "index past the end": lambda: transforms.Slice(9)(values),
        "step alone": lambda: transforms.Slice(slice(None, None, 2))(values),
        "empty slice": lambda: transforms.Slice(slice(2, 2))(values),
        "no such type": lambda: transforms.TypeCast("int7")(values),
    }
    return {name: outcome(attempt) for name, attempt in attempts.items()}


@case
def missing_plugin_is_refused():
    plugin = transforms.Plugin("./missing.so", "Decode", "level=1")
    return {
        "when called": outcome(lambda: plugin(np.array(VALUES))),
        "name as a number": outcome(lambda: transforms.Plugin("./missing.so", 1).func_name),
    }
