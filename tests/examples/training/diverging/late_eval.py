"""Planted: after a long chaotic Conv run, 2.10 evaluates with weaker features, for about two points."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn, ops

ms.set_context(mode=ms.GRAPH_MODE)
EVAL_FLOOR = 0.45 if ms.__version__.startswith("2.10.") else 0.0
rng = np.random.RandomState(22)
patterns = rng.randn(6, 1, 12, 12)


def make(count, batch_size):
    labels = rng.randint(0, 6, count).astype("i")
    images = (0.5 * patterns[labels] + rng.randn(count, 1, 12, 12)).astype("f")
    return ds.NumpySlicesDataset((images, labels), ["image", "label"], shuffle=False).batch(batch_size)


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(1, 24, 3, has_bias=True), nn.Conv2d(24, 16, 3, has_bias=True)
        self.pool, self.fc = nn.MaxPool2d(2, 2), nn.Dense(144, 6)

    def construct(self, x):
        x = self.pool(ops.relu(self.conv1(x)))
        if not self.training:
            x = ops.relu(x - EVAL_FLOOR)
        return self.fc(self.pool(ops.relu(self.conv2(x))).reshape(-1, 144))


net = Net()
for weight in net.trainable_params():
    weight.set_data(ms.Tensor(0.08 * rng.randn(*weight.shape), ms.float32))
rates = nn.piecewise_constant_lr([160, 200], [0.015, 0.003])
model = ms.train.Model(net, nn.CrossEntropyLoss(), nn.Adam(net.trainable_params(), rates), {"accuracy"})
model.train(2, make(3200, 32), callbacks=[ms.train.LossMonitor(25)], dataset_sink_mode=False)
print(model.eval(make(1000, 200), dataset_sink_mode=False))
