"""Turn a flat index into a row number."""

import mindspore as ms
from mindspore import Tensor, ops

print(ops.div(Tensor([7, 12], ms.int32), 5, rounding_mode="floor").asnumpy().tolist())
