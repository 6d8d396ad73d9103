"""SGD with weight decay on a layer scale that is named gamma."""

import mindspore as ms
import numpy as np
from mindspore import nn, ops


class Scaled(nn.Cell):
    def __init__(self):
        super().__init__()
        self.dense = nn.Dense(3, 2, weight_init="ones", bias_init="zeros")
        self.gamma = ms.Parameter(ops.ones(2, ms.float32), name="gamma")

    def construct(self, x):
        return self.gamma * self.dense(x)


rng = np.random.RandomState(4)
net = Scaled()
optimizer = nn.SGD(net.trainable_params(), 0.05, weight_decay=0.01)
grad_fn = ms.value_and_grad(nn.WithLossCell(net, nn.MSELoss()), None, optimizer.parameters)
for _ in range(4):
    loss, grads = grad_fn(ms.Tensor(rng.randn(8, 3), ms.float32), ms.Tensor(rng.randn(8, 2), ms.float32))
    optimizer(grads)
    print(loss, net.gamma.asnumpy(), net.dense.weight.asnumpy()[0])
