"""Scale a float16 loss by a float32 loss scale."""

import mindspore as ms
from mindspore import Tensor

y = Tensor([100.0, 2.0], ms.float16) * Tensor(1024.0, ms.float32)
print(y.dtype, y.asnumpy().tolist())
