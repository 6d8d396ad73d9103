"""240 steps of a small LeNet through Model.train in graph mode, at a high rate."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

ms.set_context(mode=ms.GRAPH_MODE)
ds.config.set_seed(2)
rng = np.random.RandomState(2)
shapes = rng.randn(6, 1, 12, 12)


def digits(count, shuffle):
    labels = rng.randint(0, 6, count).astype(np.int32)
    images = (0.5 * shapes[labels] + rng.randn(count, 1, 12, 12)).astype(np.float32)
    return ds.NumpySlicesDataset((images, labels), ["image", "label"], shuffle=shuffle).batch(16)


net = nn.SequentialCell(
    nn.Conv2d(1, 8, 3),
    nn.ReLU(),
    nn.MaxPool2d(2, 2),
    nn.Conv2d(8, 16, 3),
    nn.ReLU(),
    nn.MaxPool2d(2, 2),
    nn.Flatten(),
    nn.Dense(144, 6),
)
for weight in net.trainable_params():
    fan_in = np.prod(weight.shape[1:]) if weight.ndim > 1 else 100
    weight.set_data(ms.Tensor(rng.randn(*weight.shape) / np.sqrt(fan_in), ms.float32))
loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
model = ms.train.Model(net, loss, nn.Momentum(net.trainable_params(), 0.04, 0.9), metrics={"accuracy"})
model.train(4, digits(960, True), callbacks=[ms.train.LossMonitor(30)], dataset_sink_mode=False)
print(model.eval(digits(320, False), dataset_sink_mode=False))
