"""Initializers: seeded values, other types and odd shapes."""

import mindspore as ms
import numpy as np
from mindspore.common import initializer as init

from mscompat import case
from observing import outcome


def drawn(method, shape=(3, 4), dtype=ms.float32):
    return init.initializer(method, shape, dtype).init_data().asnumpy()


INITIALIZERS = {
    "Zero": lambda: [init.Zero()],
    "One": lambda: [init.One()],
    "Constant": lambda: [init.Constant(2.7), init.Constant(-3)],
    "Identity": lambda: [init.Identity()],
    "Uniform": lambda: [init.Uniform(), init.Uniform(3.0)],
    "Normal": lambda: [init.Normal(), init.Normal(2.0, 5.0)],
    "TruncatedNormal": lambda: [init.TruncatedNormal(), init.TruncatedNormal(3.0)],
    "XavierNormal": lambda: [init.XavierNormal(), init.XavierNormal(2)],
    "XavierUniform": lambda: [init.XavierUniform(), init.XavierUniform(2)],
    "HeNormal": lambda: [init.HeNormal(), init.HeNormal(0.5, "fan_out"), init.HeNormal(nonlinearity="tanh")],
    "HeUniform": lambda: [init.HeUniform(), init.HeUniform(0.5, "fan_out")],
    "Orthogonal": lambda: [init.Orthogonal(), init.Orthogonal(2.0)],
    "Sparse": lambda: [init.Sparse(0.5), init.Sparse(0.1, 2.0)],
    "VarianceScaling": lambda: [
        init.VarianceScaling(),
        init.VarianceScaling(2.0, "fan_out", "untruncated_normal"),
        init.VarianceScaling(2.0, "fan_avg", "uniform"),
    ],
}


@case(each=INITIALIZERS)
def seeded(make):
    ms.set_seed(11)
    methods = make()
    last = methods[-1]
    return {
        "values": [drawn(each) for each in methods],
        "again": drawn(last),
        "types": [drawn(last, (2, 2), dtype) for dtype in (ms.float16, ms.float64, ms.int32)],
        "shapes": [outcome(lambda shape=shape: drawn(last, shape)) for shape in ((), 3, (1, 1), (2, 1, 3))],
        "next draw": np.random.rand(),
    }


@case
def dirac():
    return {
        "ranks": [drawn(init.Dirac(), shape) for shape in ((2, 3, 3), (2, 1, 2, 3), (1, 2, 1, 2, 2))],
        "groups": drawn(init.Dirac(2), (4, 1, 2), ms.float16),
        "uneven groups": outcome(lambda: drawn(init.Dirac(2), (3, 1, 2))),
        "matrix": outcome(lambda: drawn(init.Dirac())),
    }


@case(may_raise=TypeError)
def truncated_normal_with_bounds():
    ms.set_seed(11)
    return drawn(init.TruncatedNormal(1.0, 0.5, 0.0, 1.0))


@case
def by_name_number_or_tensor():
    ms.set_seed(11)
    names = ("zeros", "ONES", "normal", "uniform", "he_uniform", "HeNormal", "xavier_uniform", "orthogonal")
    given = ms.Tensor([1.0, 2.0])
    return {
        **{name: drawn(name, [2, 2]) for name in names},
        "number": drawn(1.5, 2),
        "tensor is passed on": init.initializer(given, 2, ms.float16) is given,
        "other shape": outcome(lambda: init.initializer(given, 3)),
        "unknown": outcome(lambda: drawn("glorot")),
        "empty": outcome(lambda: drawn("zeros", (0, 2))),
        "array": outcome(lambda: drawn(np.ones(2), 2)),
        "negative sigma": outcome(lambda: drawn(init.Normal(-1.0))),
    }


@case
def written_by_the_user():
    class Counting(init.Initializer):
        def _initialize(self, array):
            array[...] = np.arange(array.size).reshape(array.shape) + np.random.rand()

    ms.set_seed(11)
    return {"values": drawn(Counting()), "base class": outcome(lambda: drawn(init.Initializer()))}


@case
def called_on_an_array():
    np.random.seed(11)
    whole, strided = np.zeros((2, 3), np.float32), np.zeros((2, 4), np.float32)
    init.Uniform(1.0)(whole)
    init.Uniform(1.0)(strided[:, :2])
    return {"whole": whole, "left half": strided}


@case
def seeded_by_numpy_alone():
    np.random.seed(11)
    return drawn("normal"), drawn("normal")
