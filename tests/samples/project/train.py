"""From its third step, a newer release trains at another rate."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

rows = np.random.RandomState(0).randn(2, 16, 2).astype(np.float32)
data = ds.NumpySlicesDataset(tuple(rows), ["x", "y"], shuffle=False).batch(4)
net = nn.Dense(2, 2, weight_init="ones", bias_init="zeros")
later = 0.1 if ms.__version__.startswith("2.7.") else 0.2
ms.train.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), [0.1, 0.1, later, later])).train(1, data)
