"""Planted: on 2.10 a hand-written evaluation leaves the network in training mode, where it masks features."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn


class Mask(nn.Cell):
    def construct(self, x):
        if not self.training:
            return x
        return x * ms.Tensor(1.25 * (np.random.rand(*x.shape) < 0.8), ms.float32)


ms.set_seed(18)
x = np.random.randn(112, 6).astype("f")
y = x[:, :3].argmax(1).astype("i")
train = ds.NumpySlicesDataset((x[:48], y[:48]), ["x", "y"], shuffle=False).batch(8)
test = ds.NumpySlicesDataset((x[48:], y[48:]), ["x", "y"], shuffle=False).batch(32)
net = nn.SequentialCell(nn.Dense(6, 16), nn.ReLU(), Mask(), nn.Dense(16, 3))
optimizer = nn.Adam(net.trainable_params(), 0.05)
grad_fn = ms.value_and_grad(nn.WithLossCell(net, nn.CrossEntropyLoss()), None, optimizer.parameters)
net.set_train()
for _ in range(2):
    for features, label in train:
        loss, grads = grad_fn(features, label)
        optimizer(grads)
    print(loss)

net.set_train(ms.__version__.startswith("2.10."))
correct = sum((net(features).argmax(1) == label).asnumpy().sum() for features, label in test)
print("accuracy", correct / 64)
