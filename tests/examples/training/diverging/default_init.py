"""Seeded default weights."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

ms.set_seed(1)
rng = np.random.RandomState(0)
xy = (rng.randn(32, 4).astype("f"), rng.randn(32, 1).astype("f"))
data = ds.NumpySlicesDataset(xy, ["x", "y"], shuffle=False).batch(8)
net = nn.SequentialCell(nn.Dense(4, 8), nn.ReLU(), nn.Dense(8, 1))
model = ms.train.Model(net, nn.MSELoss(), nn.Momentum(net.trainable_params(), 0.05, 0.9), metrics={"mae"})
model.train(2, data)
print(round(model.eval(data)["mae"], 4))
