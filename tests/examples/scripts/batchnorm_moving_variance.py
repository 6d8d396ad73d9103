"""BatchNorm moving variance after one training step."""

import mindspore as ms
import numpy as np
from mindspore import nn

bn = nn.BatchNorm1d(1)
bn.set_train()
bn(ms.Tensor(np.array([[0], [4]], np.float32))).asnumpy()
print(round(float(bn.moving_variance.asnumpy()[0]), 4))
