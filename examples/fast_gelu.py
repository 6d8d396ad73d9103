"""The gradient of FastGelu is NaN for large negative inputs on 2.7.0, and finite on 2.10.0."""

import mindspore as ms
import numpy as np
from mindspore import nn

ms.set_seed(1)
network = nn.SequentialCell(nn.Dense(4, 4), nn.Tanh(), nn.Dense(4, 4), nn.FastGelu(), nn.Dense(4, 1))
network[2].bias.set_data(ms.Tensor([-100, 0, 0, 0], ms.float32))
x = ms.Tensor(np.linspace(-1, 1, 12).reshape(3, 4), ms.float32)

gradient = ms.grad(lambda x: network(x).sum(), None, network.trainable_params())
print(gradient(x)[0])
