"""Planted: on 2.10 a Metric counts hits within a tighter margin, in graph mode."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

ms.set_context(mode=ms.GRAPH_MODE)
MARGIN = 0.4 if ms.__version__.startswith("2.10.") else 0.5


class HitRate(ms.train.Metric):
    def clear(self):
        self.hits = []

    def update(self, predicted, true):
        self.hits.extend(np.abs(predicted.asnumpy() - true.asnumpy()) < MARGIN)

    def eval(self):
        return float(np.mean(self.hits))


x = np.random.RandomState(19).randn(96, 4).astype("f")
y = x[:, :1] - x[:, 1:2]
train = ds.NumpySlicesDataset((x[:32], y[:32]), ["x", "y"], shuffle=False).batch(8)
valid = ds.NumpySlicesDataset((x[32:], y[32:]), ["x", "y"], shuffle=False).batch(32)
net = nn.Dense(4, 1, weight_init="zeros", bias_init="zeros")
metrics = {"mae": ms.train.MAE(), "hit_rate": HitRate()}
model = ms.train.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.1), metrics)
model.fit(2, train, valid, callbacks=[ms.train.LossMonitor(4)])
