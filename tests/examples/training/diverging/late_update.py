"""Planted: from step 141 of a chaotic Conv run, 2.10 halves the gradient of one kernel."""

import mindspore as ms
import numpy as np
from mindspore import nn, ops

ms.set_context(mode=ms.GRAPH_MODE)
rng = np.random.RandomState(20)
patterns = rng.randn(8, 2, 12, 12)


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(2, 24, 3), nn.Conv2d(24, 16, 3)
        self.pool, self.fc = nn.MaxPool2d(2, 2), nn.Dense(144, 8)

    def construct(self, x):
        x = self.pool(ops.relu(self.conv1(x)))
        return self.fc(self.pool(ops.relu(self.conv2(x))).reshape(-1, 144))


net = Net()
for weight in net.trainable_params():
    weight.set_data(ms.Tensor(0.08 * rng.randn(*weight.shape), ms.float32))
optimizer = nn.Momentum(net.trainable_params(), 0.04, 0.9)
grad_fn = ms.value_and_grad(nn.WithLossCell(net, nn.CrossEntropyLoss()), None, optimizer.parameters)
for step in range(1, 181):
    labels = rng.randint(0, 8, 32)
    images = 0.4 * patterns[labels] + rng.randn(32, 2, 12, 12)
    loss, grads = grad_fn(ms.Tensor(images, ms.float32), ms.Tensor(labels, ms.int32))
    if step > 140 and ms.__version__.startswith("2.10."):
        grads = (grads[0], grads[1] / 2, *grads[2:])
    optimizer(grads)
    if step % 20 < 3:
        print(step, loss)
