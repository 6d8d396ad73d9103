"""The same training in every release, with timings in its output."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn
from mindspore.train import LossMonitor, TimeMonitor

ms.set_context(mode=ms.GRAPH_MODE)
ds.config.set_seed(1)
rng = np.random.RandomState(0)
xy = (rng.randn(32, 4).astype("f"), rng.randn(32, 2).astype("f"))
data = ds.NumpySlicesDataset(xy, ["x", "y"], shuffle=True).batch(8)
net = nn.Dense(4, 2, weight_init="ones", bias_init="zeros")
model = ms.train.Model(net, nn.MSELoss(), nn.Adam(net.trainable_params(), 0.1))
model.train(2, data, callbacks=[LossMonitor(), TimeMonitor()])
