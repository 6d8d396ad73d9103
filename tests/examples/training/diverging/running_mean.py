"""Planted: on 2.10 a layer's running mean, which training does not read, moves faster."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn, ops

RATE = 0.11 if ms.__version__.startswith("2.10.") else 0.1


class Centred(nn.Cell):
    def __init__(self):
        super().__init__()
        self.dense = nn.Dense(3, 1, weight_init="ones", bias_init="zeros")
        self.running_mean = ms.Parameter(ops.zeros(3, ms.float32), name="running_mean", requires_grad=False)

    def construct(self, x):
        mean = x.mean(axis=0)
        ops.assign(self.running_mean, (1 - RATE) * self.running_mean + RATE * mean)
        return self.dense(x - mean)


rng = np.random.RandomState(17)
xy = (2 + rng.randn(32, 3).astype("f"), rng.randn(32, 1).astype("f"))
net = Centred()
model = ms.train.Model(net, nn.MSELoss(), nn.Adam(net.trainable_params(), 0.05))
model.train(1, ds.NumpySlicesDataset(xy, ["x", "y"], shuffle=False).batch(8), [ms.train.LossMonitor()])
print(net.running_mean.asnumpy())
