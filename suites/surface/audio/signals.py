"""Tiny signals, and what is asked of every audio transform."""

from functools import partial

import mindspore.dataset as ds
import numpy as np

from observing import outcome

RATE = 8000
DTYPES = ("float64", "float16", "int16")


def noise(*shape, low=-0.9, high=0.9):
    return np.random.RandomState(7).uniform(low, high, shape).astype(np.float32)


def piped(transform, *signals, outputs=("x",)):
    source = ds.NumpySlicesDataset({"x": np.stack(signals)}, shuffle=False)
    return source.map(transform, "x", list(outputs), num_parallel_workers=1)


def trial(transform, signal, required, *options, bad=None, dtypes=DTYPES, outputs=("x",)):
    """`transform(**required)` on several kinds of input, and then with each of the `options`."""
    plain, copies = transform(**required), [signal.copy() for _ in range(1 + len(options))]
    data = piped(transform(**required), signal, outputs=outputs)
    others = {name: (signal * (4 if name == "int16" else 1)).astype(name) for name in dtypes}
    return {
        "defaults": plain(copies[0]),
        "options": [transform(**{**required, **chosen})(copy) for chosen, copy in zip(options, copies[1:])],
        "inputs are kept": [np.array_equal(copy, signal) for copy in copies],
        "in a pipeline": list(data.create_tuple_iterator(num_epochs=1, output_numpy=True)),
        **{name: outcome(partial(plain, other)) for name, other in others.items()},
        "text": outcome(lambda: plain(np.full(signal.shape, "a"))),
        "list": outcome(lambda: plain(signal.tolist())),
        "bad argument": bad and outcome(lambda: transform(**{**required, **bad})(signal.copy())),
    }
