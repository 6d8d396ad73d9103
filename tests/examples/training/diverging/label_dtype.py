"""Planted: 2.10 gives its labels as Int64, which changes no loss."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

rng = np.random.RandomState(13)
columns = {"features": rng.randn(24, 4).astype("f"), "label": rng.randint(0, 3, 24).astype(np.uint8)}
cast = ds.transforms.TypeCast(ms.int64 if ms.__version__.startswith("2.10.") else ms.int32)
data = ds.NumpySlicesDataset(columns, shuffle=False).map(cast, "label").batch(8)
net = nn.Dense(4, 3, weight_init="zeros", bias_init="zeros")
loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
model = ms.train.Model(net, loss, nn.SGD(net.trainable_params(), 0.1))
model.train(1, data, callbacks=[ms.train.LossMonitor()])
print(data.output_types())
