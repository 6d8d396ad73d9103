"""The gradient of a batch that holds only padding."""

import mindspore as ms
from mindspore import Tensor, ops

labels = Tensor([-100, -100], ms.int32)
grad = ms.grad(lambda x: ops.cross_entropy(x, labels))(Tensor([[1.0, 2.0], [0.5, 0.1]]))
print(grad.asnumpy().tolist())
