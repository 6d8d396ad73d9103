"""Seeded default initialisation of Dense."""

import mindspore as ms
from mindspore import nn

ms.set_seed(1)
print([[round(float(v), 4) for v in p.asnumpy().ravel()] for p in nn.Dense(2, 1).get_parameters()])
