"""A seeded random crop shares a map with a Python function, in worker processes."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn
from mindspore.dataset import vision


def flatten(image):
    return image.reshape(-1).astype(np.float32) / 255


ms.set_seed(9)
rng = np.random.RandomState(9)
columns = (rng.randint(0, 256, (24, 8, 8, 3)).astype(np.uint8), rng.randn(24, 1).astype("f"))
data = ds.NumpySlicesDataset(columns, ["image", "score"], shuffle=False)
data = data.map([vision.RandomCrop(4), flatten], "image", num_parallel_workers=2, python_multiprocessing=True)
net = nn.Dense(48, 1, weight_init=0.05, bias_init="zeros")
step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params(), 0.01))
for image, score in data.batch(8).create_tuple_iterator(num_epochs=1):
    print(image.asnumpy().sum(), step(image, score))
