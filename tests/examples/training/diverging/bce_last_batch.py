"""BCEWithLogitsLoss in PyNative mode, on an epoch whose third batch is smaller."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

ms.set_context(mode=ms.PYNATIVE_MODE)
x = np.random.RandomState(8).randn(20, 4).astype("f")
data = ds.NumpySlicesDataset((x, (x[:, :1] > 0).astype("f")), ["x", "y"], shuffle=False).batch(8)
net = nn.Dense(4, 1, weight_init="zeros", has_bias=False)
criterion = nn.BCEWithLogitsLoss()
optimizer = nn.SGD(net.trainable_params(), 0.5)
grad_fn = ms.value_and_grad(lambda x, y: criterion(net(x), y), None, optimizer.parameters)
for _ in range(2):
    for x, y in data:
        loss, grads = grad_fn(x, y)
        optimizer(grads)
        print(loss, net.weight.asnumpy())
