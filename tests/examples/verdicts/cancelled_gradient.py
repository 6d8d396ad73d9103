"""Nothing is planted. BatchNorm cancels this bias, so its gradient is rounding alone."""

import mindspore as ms
import numpy as np
from mindspore import nn

random = np.random.RandomState(0)
conv = nn.Conv2d(
    3, 4, 3, has_bias=True, weight_init=ms.Tensor(random.randn(4, 3, 3, 3).astype("f")), bias_init="ones"
)
net = nn.SequentialCell([conv, nn.BatchNorm2d(4), nn.Tanh()]).set_train()
images = ms.Tensor(random.randn(4, 3, 8, 8).astype("f"))
print(ms.grad(lambda: (net(images) ** 2).mean(), None, [conv.bias])()[0].asnumpy())
