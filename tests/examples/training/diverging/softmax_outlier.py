"""One row of the third batch is an outlier, whose right class scores far below the best."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

rng = np.random.RandomState(6)
x, classes = rng.randn(40, 3).astype("f"), rng.randint(0, 3, 40)
x[19], classes[19] = [150, 0, 0], 1
data = ds.NumpySlicesDataset((x, np.eye(3, dtype="f")[classes]), ["x", "onehot"], shuffle=False).batch(8)
net = nn.Dense(3, 3, weight_init=ms.Tensor(np.eye(3), ms.float32), bias_init="zeros")
loss = nn.SoftmaxCrossEntropyWithLogits(reduction="mean")
model = ms.train.Model(net, loss, nn.SGD(net.trainable_params(), 0.01))
model.train(1, data, callbacks=[ms.train.LossMonitor()], dataset_sink_mode=False)
