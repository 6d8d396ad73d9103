"""Clip integer pixels with a float bound."""

import mindspore as ms
from mindspore import Tensor, ops

y = ops.clamp(Tensor([-3, 100, 300], ms.int32), 0, 255.0)
print(y.dtype, y.asnumpy().tolist())
