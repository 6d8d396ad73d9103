"""`compiled.py graph|jit` runs residual blocks whose `+=` also edits the skip, once compiled on 2.10.0."""

import sys

import mindspore as ms
import numpy as np
from mindspore import nn, ops


class PrivateBlock(nn.Cell):
    def __init__(self):
        super().__init__()
        self.first, self.norm, self.second = nn.Dense(24, 24), nn.LayerNorm((24,)), nn.Dense(24, 24)

    def construct(self, x):
        out = ops.tanh(self.norm(self.first(x)))
        skip = out
        out += self.second(x[:, ::-1])
        return ops.relu(out) * 0.5 + skip


ms.set_seed(3)
if sys.argv[1] == "graph":
    ms.set_context(mode=ms.GRAPH_MODE)
net = nn.SequentialCell(nn.Dense(10, 24), PrivateBlock(), PrivateBlock(), nn.Dense(24, 2))


@ms.jit
def predict(x):
    return net(x)


x = ms.Tensor(np.random.RandomState(3).randn(5, 10), ms.float32)
print(net(x) if sys.argv[1] == "graph" else predict(x))
