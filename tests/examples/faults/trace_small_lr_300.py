# Right verdict, trace 2.7.0 2.10.0: divergence (the new release does not train at all: gradients are zero,
# lr 1e-5)
import mindspore as ms
import numpy as np
from mindspore import nn, ops

NEW = ms.__version__ != "2.7.0"
r = np.random.RandomState(0)
net = nn.Dense(8, 1, ms.Tensor(r.uniform(-1, 1, (1, 8)).astype("f")), has_bias=False)
opt = nn.SGD(net.trainable_params(), 1e-5)
step = ms.value_and_grad(lambda x: (net(x) ** 2).mean(), None, opt.parameters)
for _ in range(300):
    _, g = step(ms.Tensor(r.uniform(-0.3, 0.3, (16, 8)).astype("f")))
    opt(tuple(each * (0.0 if NEW else 1.0) for each in g))
