"""200 steps of Conv with bias, BatchNorm and Adam, the noisiest mix. Healthy from 2.7.0."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(17)
rng = np.random.RandomState(17)
prototypes = rng.randn(5, 1, 12, 12)


def make_dataset(count):
    labels = rng.randint(0, 5, count).astype("int32")
    images = (0.4 * prototypes[labels] + rng.randn(count, 1, 12, 12)).astype("float32")
    return ds.NumpySlicesDataset({"image": images, "label": labels}, shuffle=True).batch(16)


layers = []
for inputs, outputs in [(1, 8), (8, 16)]:
    layers += [
        nn.Conv2d(inputs, outputs, 3, has_bias=True),
        nn.BatchNorm2d(outputs),
        nn.ReLU(),
        nn.MaxPool2d(2, 2),
    ]
net = nn.SequentialCell([*layers, nn.Flatten(), nn.Dense(144, 5)])
model = ms.train.Model(
    net, nn.CrossEntropyLoss(), nn.Adam(net.trainable_params(), 0.01), {"accuracy", "loss"}
)
model.train(4, make_dataset(800), callbacks=[ms.train.LossMonitor(25)])
print(model.eval(make_dataset(320)))
