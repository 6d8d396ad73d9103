"""requires_grad of the eval network after Model.eval."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

net = nn.WithEvalCell(nn.Dense(2, 1), nn.MSELoss())
net.set_grad(True)
xy = (np.ones((1, 2), np.float32), np.ones((1, 1), np.float32))
model = ms.train.Model(net, eval_network=net, metrics={"mae"}, eval_indexes=[0, 1, 2])
model.eval(ds.NumpySlicesDataset(xy, ["x", "y"]).batch(1))
print(net.requires_grad)
