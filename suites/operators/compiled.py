"""Operators in compiled code, where they may mean something else than in PyNative mode."""

import mindspore as ms

from mscompat import case


@case
def augmented_assignment():
    @ms.jit
    def residual(x):
        out = x * 2
        skip = out
        out += 1
        out *= 3
        return out + skip

    return residual(ms.Tensor([0.0, 1.0], ms.float32))


@case
def assigning_to_an_argument():
    @ms.jit
    def centred(x):
        x -= 1
        return x * 2

    x = ms.Tensor([0.0, 1.0], ms.float32)
    return centred(x), x


@case(may_raise=AttributeError)
def method_that_edits_in_place():
    @ms.jit
    def shifted(x):
        return x.add_(x) * 2

    x = ms.Tensor([0.0, 1.0], ms.float32)
    x.add_  # noqa: B018  # where it is missing, the compiler's error would be of another type
    return shifted(x), x


@case
def dividing_integers():
    @ms.jit
    def accuracy(correct, total):
        return correct / total

    return accuracy(ms.Tensor([7, -7], ms.int32), ms.Tensor(2, ms.int32))
