"""Planted: 2.10 shuffles the same rows with another seed."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

ms.set_context(mode=ms.GRAPH_MODE)
ds.config.set_seed(2 if ms.__version__.startswith("2.10.") else 1)
rng = np.random.RandomState(10)
xy = (rng.randn(32, 4).astype("f"), rng.randn(32, 1).astype("f"))
data = ds.NumpySlicesDataset(xy, ["x", "y"], shuffle=True).batch(8)
net = nn.Dense(4, 1, weight_init="ones", bias_init="zeros")
model = ms.train.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.05))
model.train(2, data, callbacks=[ms.train.LossMonitor(4)])
