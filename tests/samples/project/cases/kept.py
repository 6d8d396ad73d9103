"""Between them: each layout of a value, each outcome that a golden holds, and most verdicts."""

import os
import signal

import mindspore as ms
import mindspore.dataset as ds
import numpy as np

from mscompat import case


@case
def every_layout():
    return {
        "tensor": ms.Tensor([[0.5, float("nan")]]),
        "array": np.arange(3, dtype=np.uint8),
        "plain": [None, True, 3, 0.25, "é"],
        "tuple": (b"\x00", ms.float32, float("inf")),
        "keys": {1: "one"},
    }


@case(each={"text": "ab", "number": 7})
def type_of_a_column(item):
    return type(next(ds.NumpySlicesDataset({"x": [item]}).create_dict_iterator(num_epochs=1))["x"]).__name__


@case
def column_order():
    return ds.NumpySlicesDataset({"x": [1]}).map(lambda x: x, "x", column_order=None).get_dataset_size()


@case(may_raise=ValueError)
def refusal():
    raise ValueError("not this one")


@case
def death():
    os.kill(os.getpid(), signal.SIGKILL)
