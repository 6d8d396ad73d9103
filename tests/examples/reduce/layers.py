"""`layers.py NAME` trains a small network around one layer that `faulty_build.py` spoils."""

import sys

import mindspore as ms
import numpy as np
from mindspore import nn, ops
from mindspore.common import initializer


class PrivateNet(nn.Cell):
    def __init__(self, name):
        super().__init__()
        self.name, self.stem, self.head = name, nn.Conv2d(3, 12, 3), nn.Dense(12, 5)
        self.middle = {
            "conv": lambda: nn.Conv2d(12, 12, 3, stride=2, group=2, has_bias=True),
            "groups": lambda: nn.GroupNorm(3, 12),
            "average": lambda: nn.BatchNorm1d(12),
            "lstm": lambda: nn.LSTM(12, 12, batch_first=True),
            "attention": lambda: nn.MultiheadAttention(12, 3, batch_first=True),
            "crash": nn.Softsign,
        }.get(name, nn.ReLU)()

    def construct(self, images):
        x = self.stem(images)
        if self.name == "average":
            return self.head(self.middle(x.mean((2, 3))))
        rows = x.mean(3).transpose(0, 2, 1)
        if self.name == "lstm":
            return self.head(self.middle(rows)[1][1][0])
        if self.name == "attention":
            return self.head(self.middle(rows, rows, rows)[0].mean(1))
        return self.head(self.middle(x).mean((2, 3)))


ms.set_seed(7)
name, rng = sys.argv[1], np.random.RandomState(7)
net = PrivateNet(name).set_train()
if name == "weights":
    net.head.weight.set_data(initializer.initializer(initializer.XavierUniform(), (5, 12)))
weights = net.trainable_params()
if name == "optimizer":
    decayed = [each for each in weights if each.ndim > 1]
    groups = [{"params": decayed, "weight_decay": 0.05}, {"params": [net.head.bias]}]
    optimizer = nn.AdamWeightDecay(groups, learning_rate=nn.CosineDecayLR(0.0, 0.1, 10))
else:
    optimizer = nn.SGD(weights, 0.1)
step = ms.value_and_grad(lambda x, y: ops.cross_entropy(net(x), y), None, optimizer.parameters)
for _ in range(3):
    images = ms.Tensor(rng.randn(6, 3, 20, 20) + 0.5, ms.float32)
    loss, gradients = step(images, ms.Tensor(rng.randint(0, 5, 6), ms.int32))
    optimizer(gradients)
    print(float(loss))
print(float(ops.cross_entropy(net.set_train(False)(images), ms.Tensor([0] * 6, ms.int32))))
