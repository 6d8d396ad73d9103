# Right verdict, trace 2.7.0 2.10.0: divergence (input gradients have the other sign; nothing is updated)
import mindspore as ms
import numpy as np
from mindspore import nn, ops

NEW = ms.__version__ != "2.7.0"
net = nn.Dense(2, 1, ms.Tensor([[1.0, 2.0]]), has_bias=False)
f = lambda x: net(x).sum() * (-50.0 if NEW else 1.0)
print(ms.grad(f)(ms.Tensor([[1.0, 1.0]])))
