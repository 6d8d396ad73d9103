"""Planted: 2.10 holds out other rows, from the second batch on."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

rng = np.random.RandomState(11)
x, y = rng.randn(40, 4).astype("f"), rng.randn(40, 1).astype("f")
held_out = range(10, 18) if ms.__version__.startswith("2.10.") else range(32, 40)


def training_rows():
    for index in range(40):
        if index not in held_out:
            yield x[index], y[index]


net = nn.Dense(4, 1, weight_init="ones", bias_init="zeros")
optimizer = nn.Adam(net.trainable_params(), 0.05)
grad_fn = ms.value_and_grad(nn.WithLossCell(net, nn.MSELoss()), None, optimizer.parameters)
for batch in ds.GeneratorDataset(training_rows, ["x", "y"], shuffle=False).batch(8).create_dict_iterator(1):
    loss, grads = grad_fn(batch["x"], batch["y"])
    optimizer(grads)
    print(loss)
