import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn
from mindspore.dataset.transforms import c_transforms

rows = np.random.RandomState(0).randn(2, 12, 2).astype(np.float32)
data = ds.NumpySlicesDataset(tuple(rows), ["x", "y"], shuffle=False)
data = data.map(c_transforms.TypeCast(ms.float32), "x", column_order=None).batch(4)
ms.train.Model(nn.Dense(2, 2), nn.MSELoss()).eval(data)
