"""Default initialisers and LayerNorm through Model.fit in graph mode. Healthy from 2.7.0."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(23)
x = np.random.randn(80, 7).astype(np.float32)
y = np.digitize(x[:, 0] - x[:, 3], [-0.6, 0.6]).astype(np.int32)
train = ds.NumpySlicesDataset((x[:64], y[:64]), ["x", "y"]).batch(16)
valid = ds.NumpySlicesDataset((x[64:], y[64:]), ["x", "y"], shuffle=False).batch(16)
net = nn.SequentialCell(nn.Dense(7, 24), nn.LayerNorm((24,)), nn.GELU(), nn.Dense(24, 3))
metrics = {"top1": ms.train.Top1CategoricalAccuracy(), "f1": ms.train.F1()}
model = ms.train.Model(net, nn.CrossEntropyLoss(), nn.AdamWeightDecay(net.trainable_params(), 0.02), metrics)
model.fit(3, train, valid, callbacks=[ms.train.LossMonitor(4), ms.train.TimeMonitor()])
