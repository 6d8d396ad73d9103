"""150 NumPy-fed steps of a Conv net with Adam in PyNative mode, and a hand-written accuracy."""

import mindspore as ms
import numpy as np
from mindspore import nn, ops

ms.set_context(mode=ms.PYNATIVE_MODE)
rng = np.random.RandomState(9)
patterns = rng.randn(5, 2, 8, 8)


def draw(count):
    labels = rng.randint(0, 5, count)
    images = 0.5 * patterns[labels] + rng.randn(count, 2, 8, 8)
    return ms.Tensor(images, ms.float32), ms.Tensor(labels, ms.int32)


def he(*shape):
    return ms.Tensor(rng.randn(*shape) * np.sqrt(2 / np.prod(shape[1:])), ms.float32)


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.conv1 = nn.Conv2d(2, 12, 3, weight_init=he(12, 2, 3, 3))
        self.conv2 = nn.Conv2d(12, 16, 3, weight_init=he(16, 12, 3, 3))
        self.pool = nn.MaxPool2d(2, 2)
        self.fc = nn.Dense(64, 5, weight_init=he(5, 64), bias_init="zeros")

    def construct(self, x):
        x = self.pool(ops.relu(self.conv1(x)))
        x = self.pool(ops.relu(self.conv2(x)))
        return self.fc(x.reshape(-1, 64))


net = Net()
optimizer = nn.Adam(net.trainable_params(), 0.02)
grad_fn = ms.value_and_grad(lambda x, y: ops.cross_entropy(net(x), y), None, optimizer.parameters)
for step in range(1, 151):
    loss, grads = grad_fn(*draw(64))
    optimizer(grads)
    if step % 25 == 0:
        print(step, loss)
net.set_train(False)
images, labels = draw(400)
print("accuracy", (net(images).asnumpy().argmax(1) == labels.asnumpy()).mean())
