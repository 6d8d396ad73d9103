"""A Trainer class that accumulates three gradients for each update and keeps an average of the weights."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn, ops


class Trainer:
    def __init__(self, net, every=3, decay=0.8):
        self.net, self.every, self.decay = net, every, decay
        self.optimizer = nn.RMSProp(net.trainable_params(), learning_rate=0.01)
        self.sums = self.optimizer.parameters.clone("sum", init="zeros")
        self.averages = self.optimizer.parameters.clone("ema", init="same")
        self.criterion = nn.MSELoss()
        self.grad_fn = ms.value_and_grad(self.forward, None, self.optimizer.parameters)

    def forward(self, x, y):
        return self.criterion(self.net(x), y) / self.every

    def update(self):
        self.optimizer(tuple(total * 1.0 for total in self.sums))
        for total, average, weight in zip(self.sums, self.averages, self.optimizer.parameters):
            ops.assign(total, ops.zeros_like(total))
            ops.assign(average, self.decay * average + (1 - self.decay) * weight)

    def run(self, batches):
        for count, (x, y) in enumerate(batches, 1):
            loss, grads = self.grad_fn(x, y)
            for total, grad in zip(self.sums, grads):
                ops.assign_add(total, grad)
            if count % self.every == 0:
                self.update()
                print(f"batch {count} loss {loss}")


def rows():
    rng = np.random.RandomState(2)
    for _ in range(72):
        x = rng.randn(3).astype(np.float32)
        yield x, x[:2] - x[1:]


trainer = Trainer(nn.Dense(3, 2, weight_init="ones", bias_init="zeros"))
trainer.run(ds.GeneratorDataset(rows, ["x", "y"], shuffle=False).batch(4))
print(trainer.averages[0].asnumpy())
