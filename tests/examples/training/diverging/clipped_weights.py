"""Clips its weights after each step, as a Wasserstein critic does."""

import mindspore as ms
import numpy as np
from mindspore import nn, ops

rng = np.random.RandomState(5)
net = nn.Dense(4, 1, weight_init=0.3, bias_init="zeros")
step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params(), 0.1))
for _ in range(6):
    print(step(ms.Tensor(rng.randn(8, 4), ms.float32), ms.Tensor(rng.randn(8, 1), ms.float32)))
    net.weight.set_data(ops.clip_by_value(net.weight, -0.5, 0.5))
