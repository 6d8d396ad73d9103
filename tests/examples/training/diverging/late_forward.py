"""Planted: from step 131 of a chaotic Conv run, 2.10 smooths the labels."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

ms.set_context(mode=ms.GRAPH_MODE)
rng = np.random.RandomState(21)
patterns = rng.randn(6, 1, 12, 12)
labels = rng.randint(0, 6, 5120).astype("i")
images = (0.5 * patterns[labels] + rng.randn(5120, 1, 12, 12)).astype("f")
net = nn.SequentialCell(
    nn.Conv2d(1, 24, 3),
    nn.ReLU(),
    nn.MaxPool2d(2, 2),
    nn.Conv2d(24, 16, 3),
    nn.ReLU(),
    nn.MaxPool2d(2, 2),
    nn.Flatten(),
    nn.Dense(144, 6),
)
for weight in net.trainable_params():
    weight.set_data(ms.Tensor(0.08 * rng.randn(*weight.shape), ms.float32))
optimizer = nn.Adam(net.trainable_params(), 0.015)


def make_step(smoothing):
    return nn.TrainOneStepCell(
        nn.WithLossCell(net, nn.CrossEntropyLoss(label_smoothing=smoothing)), optimizer
    )


early, late = make_step(0.0), make_step(0.02 if ms.__version__.startswith("2.10.") else 0.0)
data = ds.NumpySlicesDataset((images, labels), ["image", "label"], shuffle=False).batch(32)
for step, (image, label) in enumerate(data, 1):
    loss = (late if step > 130 else early)(image, label)
    if step % 26 < 2:
        print(step, loss)
