"""Model.train with a malformed PERF_DUMP_CONFIG in the environment."""

import os

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

os.environ["PERF_DUMP_CONFIG"] = "junk"
net = nn.Dense(2, 1)
xy = (np.ones((1, 2), np.float32), np.ones((1, 1), np.float32))
model = ms.train.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params()))
model.train(1, ds.NumpySlicesDataset(xy, ["x", "y"]).batch(1))
print("trained")
