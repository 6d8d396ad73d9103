"""Operators whose results on ordinary input differ between releases."""

import mindspore as ms
import numpy as np
from mindspore import ops

from mscompat import case


def floats(*numbers):
    return ms.Tensor(np.array(numbers, np.float32))


def integers(*numbers):
    return ms.Tensor(np.array(numbers, np.int32))


@case(
    each={
        "function": lambda: ops.cumprod(ms.Tensor([100, 2], ms.int8), 0),
        "method": lambda: integers(2, 3).cumprod(0),
        "to integers": lambda: ops.cumprod(floats(1.5, 3), 0, dtype=ms.int32),
    }
)
def cumulative_product(call):
    return call()


@case
def variance_of_integers():
    return ops.var(integers(1, 2, 5, 9), ddof=2)


@case(may_raise=AttributeError)
def new_batch_norm_of_mint_trains():
    return {"training": ms.mint.nn.BatchNorm2d(2).training}


@case
def signs_of_singular_vectors():
    return ops.svd(ms.Tensor(np.resize(np.array([1, 2, -4], np.float32), (3, 67))))[1] > 0


@case
def scratch_output_of_the_lstm_primitive():
    steps, state = ops.ones((2, 1, 1), ms.float32), ops.ones((1, 1, 2), ms.float32)
    outputs = ops.LSTM(1, 2, 1, True, False, 0.0)(steps, state, state, ops.ones((40, 1, 1), ms.float32))
    return outputs[3].shape


@case
def crop_beyond_the_image():
    image, box = floats(1, 2, 3, 4).reshape(1, 2, 2, 1), floats(0, 0, 3, 3).reshape(1, 4)
    crop = ops.crop_and_resize(image, box, integers(0), (3, 3), method="bilinear_v2")
    # What lies beyond the image cannot be recorded.
    return {"repeats the last pixel": bool(np.all(crop.asnumpy()[0, 1:, 1:] == 4))}


@case
def seeded_distorted_box():
    box = floats(0.38, 0.17, 0.95, 0.4).reshape(1, 1, 4)
    return ops.SampleDistortedBoundingBoxV2(seed=1, seed2=1)(integers(640, 480, 3), box, floats(0.8))


@case
def second_mask_of_channel_dropout():
    transposed = ms.Tensor(np.ones((1, 2, 1, 64), np.float32)).transpose((3, 2, 1, 0))
    first, second = (ops.dropout2d(each).asnumpy() for each in (transposed, ms.Tensor(transposed.asnumpy())))
    return {"is the first again": bool(np.all(first == second))}


@case(
    each={
        "index_add": lambda: (
            ms.Tensor(np.ones((2, 2))).index_add(1, integers(0), ms.Tensor(np.ones((2, 1)))),
            [[2, 1], [2, 1]],
        ),
        "csr_softmax": lambda: (
            ops.csr_softmax(
                ms.CSRTensor(integers(0, 4, 6), integers(0, 2, 3, 4, 3, 4), floats(*[1] * 6), (2, 6)),
                ms.float32,
            ).values,
            [0.25] * 4 + [0.5] * 2,
        ),
    }
)
def result_that_may_lie_in_freed_memory(compute):
    result, expected = compute()
    return {"is sound": bool(np.allclose(result.asnumpy(), expected))}  # garbage cannot be recorded


@case
def repeated_along_the_last_axis():
    return ops.repeat_interleave(integers(1, 2, 3).reshape(1, 3), 2, -1)


@case
def indices_of_a_max_pool():
    images = ms.Tensor(np.arange(8, 0, -1, dtype=np.float32).reshape(1, 2, 2, 2))
    return ops.max_pool2d(images, 2, return_indices=True)[1]


@case
def epsilon_of_a_type():
    return ops.Eps()(floats(1)) * 1e7


@case
def scattering_into_narrow_integers():
    table = ms.Parameter(ms.Tensor([6, 6], ms.int16), "table")
    ops.scatter_max(table, integers(0), ms.Tensor([9], ms.int16)).asnumpy()
    return table
