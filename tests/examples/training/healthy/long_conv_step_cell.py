"""300 steps of TrainOneStepCell in graph mode on normalised byte images, scored by a Metric each epoch."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn
from mindspore.dataset import vision

ms.set_context(mode=ms.GRAPH_MODE)
rng = np.random.RandomState(13)
textures = rng.randn(4, 8, 8, 3)


def pictures(count):
    labels = rng.randint(0, 4, count).astype(np.int32)
    pixels = np.clip(128 + 16 * textures[labels] + 40 * rng.randn(count, 8, 8, 3), 0, 255).astype(np.uint8)
    data = ds.NumpySlicesDataset((pixels, labels), ["image", "label"], shuffle=False)
    return data.map([vision.Normalize([128.0] * 3, [40.0] * 3), vision.HWC2CHW()], "image").batch(10)


def block(inputs, outputs):
    return [nn.Conv2d(inputs, outputs, 3, has_bias=True), nn.ReLU(), nn.MaxPool2d(2, 2)]


net = nn.SequentialCell([*block(3, 12), *block(12, 12), nn.Flatten(), nn.Dense(48, 4)])
for p in net.trainable_params():
    p.set_data(ms.Tensor(rng.uniform(-0.2, 0.2, p.shape), ms.float32))
criterion = nn.CrossEntropyLoss(label_smoothing=0.1)
step = nn.TrainOneStepCell(nn.WithLossCell(net, criterion), nn.RMSProp(net.trainable_params(), 0.01))
train, test, metric = pictures(1000), pictures(200), ms.train.Accuracy()
for epoch in range(3):
    step.set_train()
    losses = [step(image, label).asnumpy() for image, label in train]
    net.set_train(False)
    metric.clear()
    for image, label in test:
        metric.update(net(image), label)
    print(epoch, losses[0], losses[-1], metric.eval())
