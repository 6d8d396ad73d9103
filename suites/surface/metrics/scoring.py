"""Batches for metrics, and what is asked of every metric."""

from copy import deepcopy

import numpy as np
from mindspore import Tensor

from observing import outcome


def uniform(seed, *shape):
    return np.random.RandomState(seed).uniform(0.05, 0.95, shape).astype(np.float32)


def labels(seed, classes, *shape):
    return np.random.RandomState(seed).randint(classes, size=shape).astype(np.int32)


def converted(batch, convert):
    return [convert(each) if isinstance(each, np.ndarray) else each for each in batch]


def as_half(array):
    return Tensor(array.astype(np.float16) if array.dtype.kind == "f" else array)


def fed(metric, batches, convert=np.copy):
    metric.clear()
    for batch in batches:
        metric.update(*converted(batch, convert))
    return metric


def trial(kind, batches, required, *options, bad=None):
    """`kind(**required)` through its life and on each kind of input, and then with each of the `options`."""
    metric, first = kind(**required), batches[0]
    given = converted(first, np.copy)
    seen = {"before any update": outcome(metric.eval), "update returns": metric.update(*given)}
    seen["first batch"] = deepcopy(metric.eval())  # some give their own state, which goes on changing
    seen["inputs are kept"] = converted(given, np.ndarray.tolist) == converted(first, np.ndarray.tolist)
    seen["all batches"] = fed(metric, batches).eval()
    seen["asked again"] = outcome(metric.eval)
    metric.clear()
    seen["after clear"] = outcome(metric.eval)
    backwards = kind(**required).set_indexes(list(range(len(first), 0, -1)))
    return {
        **seen,
        "set_indexes": (backwards.indexes, fed(backwards, [("spare", *first[::-1])]).eval()),
        "called": metric(*converted(batches[-1], np.copy)),
        "options": [fed(kind(**{**required, **chosen}), batches).eval() for chosen in options],
        "tensors": fed(metric, batches, Tensor).eval(),
        "half precision": outcome(lambda: fed(metric, batches, as_half).eval()),
        "lists": outcome(lambda: fed(metric, batches, np.ndarray.tolist).eval()),
        "tuples": outcome(lambda: fed(metric, batches, tuple).eval()),
        "an input too many": outcome(lambda: metric.update(*first, first[0])),
        "bad argument": bad and outcome(lambda: fed(kind(**{**required, **bad}), batches).eval()),
    }
