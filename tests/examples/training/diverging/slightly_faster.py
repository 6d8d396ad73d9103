"""Planted: on 2.10 the gradients are 0.1% larger from the fourth step, under ms.jit."""

import mindspore as ms
import numpy as np
from mindspore import nn, ops

rng = np.random.RandomState(15)
net = nn.Dense(6, 2, weight_init="ones", has_bias=False)
optimizer = nn.SGD(net.trainable_params(), 0.1)
grad_fn = ms.value_and_grad(nn.WithLossCell(net, nn.MSELoss()), None, optimizer.parameters)


def make_step(factor):
    @ms.jit
    def train_step(x, y):
        loss, grads = grad_fn(x, y)
        return ops.depend(loss, optimizer((grads[0] * factor,)))

    return train_step


for train_step in (make_step(1.0), make_step(1.001 if ms.__version__.startswith("2.10.") else 1.0)):
    for _ in range(3):
        loss = train_step(ms.Tensor(rng.randn(8, 6), ms.float32), ms.Tensor(rng.randn(8, 2), ms.float32))
        print(loss, net.weight.asnumpy().sum())
