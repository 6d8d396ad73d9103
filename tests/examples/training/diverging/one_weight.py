"""Planted: on 2.10 a single initial weight of 4,096 is 0.1% larger."""

import mindspore as ms
import numpy as np
from mindspore import nn

rng = np.random.RandomState(14)
hidden = (rng.randn(64, 64) / 8).astype("f")
hidden[37, 5] = 0.2002 if ms.__version__.startswith("2.10.") else 0.2


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.hidden = nn.Dense(64, 64, ms.Tensor(hidden), "zeros", activation="relu")
        self.out = nn.Dense(64, 1, 0.05, "zeros")

    def construct(self, x):
        return self.out(self.hidden(x))


net = Net()
print(net.hidden.weight.asnumpy()[37, 5])
step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params(), 0.01))
for _ in range(4):
    print(step(ms.Tensor(rng.randn(8, 64), ms.float32), ms.Tensor(rng.randn(8, 1), ms.float32)))
