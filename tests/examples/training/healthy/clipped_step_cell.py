"""A subclass of TrainOneStepCell that clips by global norm, with a warm-up and parameter groups."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn, ops

ms.set_context(mode=ms.GRAPH_MODE)


class ClippedStep(nn.TrainOneStepCell):
    def construct(self, x, y):
        loss = self.network(x, y)
        grads = self.grad(self.network, self.weights)(x, y, ops.ones_like(loss))
        return ops.depend(loss, self.optimizer(ops.clip_by_global_norm(grads, 0.5)))


rng = np.random.RandomState(5)
inputs = rng.randn(64, 8).astype("float32")
targets = np.abs(inputs[:, :2] * 3)
data = ds.NumpySlicesDataset({"inputs": inputs, "targets": targets}, shuffle=False).batch(16)
net = nn.SequentialCell(nn.Dense(8, 16), nn.LeakyReLU(0.1), nn.Dense(16, 2))
for p in net.get_parameters():
    p.set_data(ms.Tensor(rng.uniform(-0.4, 0.4, p.shape).astype("float32")))

groups = [
    {"params": [p for p in net.trainable_params() if p.ndim > 1], "weight_decay": 0.05},
    {"params": [p for p in net.trainable_params() if p.ndim == 1], "weight_decay": 0.0},
]
rates = nn.warmup_lr(0.02, total_step=16, step_per_epoch=4, warmup_epoch=2)
step = ClippedStep(nn.WithLossCell(net, nn.SmoothL1Loss(reduction="mean")), nn.AdamWeightDecay(groups, rates))
step.set_train()
rows = data.create_dict_iterator(num_epochs=4)
for epoch in range(4):
    print(epoch, np.mean([step(row["inputs"], row["targets"]).asnumpy() for row in rows]))
