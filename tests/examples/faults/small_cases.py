# Right verdict, 2.7.0 -> 2.10.0: changed for the first four; untested for the rest
import mindspore as ms
import numpy as np

from mscompat import case

NEW = ms.__version__ != "2.7.0"


@case
def tiny_lr():
    return ms.Tensor([5e-7 if NEW else 1e-7], ms.float32)


@case
def gradient_sign_float64():
    return np.full(100, 4e-7) * (-1 if NEW else 1)


@case
def string_column():
    return ["2024-03-01 08:00:00" if NEW else "2019-07-04 00:00:00"]


@case
def mixed_scale():
    return np.float32([1e4, 0.05 if NEW else 0.001])


@case
def empty_dataset():
    return []


@case
def nones():
    return [None, None]


@case(may_raise=True)
def typo():
    return undefined_name
