"""BatchNorm trains alike, and keeps another moving variance."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

ms.set_context(mode=ms.GRAPH_MODE)
rng = np.random.RandomState(3)
xy = (3 * rng.randn(32, 4).astype("f"), rng.randn(32, 1).astype("f"))
data = ds.NumpySlicesDataset(xy, ["x", "y"], shuffle=False).batch(8)
net = nn.SequentialCell(
    nn.Dense(4, 6, ms.Tensor(rng.randn(6, 4), ms.float32), has_bias=False),
    nn.BatchNorm1d(6),
    nn.Dense(6, 1, ms.Tensor(rng.randn(1, 6), ms.float32), "zeros"),
)
model = ms.train.Model(net, nn.MSELoss(), nn.Momentum(net.trainable_params(), 0.02, 0.9), metrics={"mse"})
model.train(2, data, callbacks=[ms.train.LossMonitor(4)])
print(net[1].moving_variance.asnumpy(), model.eval(data))
