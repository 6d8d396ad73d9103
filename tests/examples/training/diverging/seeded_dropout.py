"""Seeded Dropout between layers with given weights."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

ms.set_seed(7)
rng = np.random.RandomState(7)
xy = (rng.randn(32, 4).astype("f"), rng.randn(32, 1).astype("f"))
data = ds.NumpySlicesDataset(xy, ["x", "y"], shuffle=False).batch(8)
net = nn.SequentialCell(
    nn.Dense(4, 16, ms.Tensor(rng.randn(16, 4), ms.float32), "zeros"),
    nn.Dropout(p=0.5),
    nn.Dense(16, 1, 0.1, "zeros"),
)
model = ms.train.Model(net, nn.MSELoss(), nn.Adam(net.trainable_params(), 0.01))
model.train(1, data, callbacks=[ms.train.LossMonitor()])
