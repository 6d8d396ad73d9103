"""Compare uint8 labels with an ignore value that does not fit the type."""

import mindspore as ms
from mindspore import Tensor, ops

labels = Tensor([0, 7, 255], ms.uint8)
print(ops.eq(labels, -1).asnumpy().tolist(), (labels < 256).asnumpy().tolist())
