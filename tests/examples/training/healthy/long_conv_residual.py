"""200 jitted steps of a residual Conv net with Nesterov momentum and a cosine schedule."""

import mindspore as ms
import numpy as np
from mindspore import nn, ops

rng = np.random.default_rng(21)
signs = rng.normal(size=(8, 1, 12, 12))
labels = rng.integers(0, 8, 1900).astype(np.int32)
images = (0.55 * signs[labels] + rng.normal(size=(1900, 1, 12, 12))).astype(np.float32)


class Residual(nn.Cell):
    def __init__(self):
        super().__init__()
        self.stem = nn.SequentialCell(nn.Conv2d(1, 24, 3), nn.ReLU(), nn.MaxPool2d(2, 2))
        self.branch = nn.SequentialCell(nn.Conv2d(24, 24, 3), nn.ReLU(), nn.Conv2d(24, 24, 3))
        self.head = nn.SequentialCell(nn.ReLU(), nn.MaxPool2d(2, 2), nn.Flatten(), nn.Dense(216, 8))

    def construct(self, x):
        x = self.stem(x)
        return self.head(x + self.branch(x))


net, criterion = Residual(), nn.CrossEntropyLoss()
for p in net.trainable_params():
    p.set_data(ms.Tensor(rng.normal(0, 0.07, p.shape), ms.float32))
optimizer = nn.Momentum(net.trainable_params(), nn.CosineDecayLR(0.01, 0.04, 200), 0.9, use_nesterov=True)
grad_fn = ms.value_and_grad(nn.WithLossCell(net, criterion), None, optimizer.parameters)


@ms.jit
def train_step(x, y):
    loss, grads = grad_fn(x, y)
    return ops.depend(loss, optimizer(grads))


for epoch in range(4):
    for rows in rng.permutation(1600).reshape(50, 32):
        loss = train_step(ms.Tensor(images[rows]), ms.Tensor(labels[rows]))
    print(f"epoch {epoch} loss {loss}")
net.set_train(False)
print("accuracy", np.mean(net(ms.Tensor(images[1600:])).argmax(1).asnumpy() == labels[1600:]))
