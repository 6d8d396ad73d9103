"""A convolution with default weights before a head with given ones."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn, ops

ms.set_seed(2)
rng = np.random.RandomState(2)
images, labels = rng.randn(24, 1, 6, 6).astype("f"), rng.randint(0, 3, 24).astype("i")


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(1, 2, 3)
        self.head = nn.Dense(72, 3, ms.Tensor(0.1 * rng.randn(3, 72), ms.float32), "zeros")

    def construct(self, x):
        return self.head(ops.relu(self.conv(x)).reshape(-1, 72))


net = Net()
step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.CrossEntropyLoss()), nn.SGD(net.trainable_params(), 0.1))
print(net.conv.weight.asnumpy().std())
for image, label in ds.NumpySlicesDataset((images, labels), ["image", "label"], shuffle=False).batch(8):
    print(step(image, label))
