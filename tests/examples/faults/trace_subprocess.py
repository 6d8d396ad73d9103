# Right verdict, trace 2.7.0 2.10.0: divergence (the training, in a child, differs; the parent only warms up)
import subprocess
import sys

import mindspore as ms
import numpy as np
from mindspore import nn, ops

NEW = ms.__version__ != "2.7.0"
net = nn.Dense(2, 1, ms.Tensor([[1.0, 2.0]]), has_bias=False)
is_child = len(sys.argv) > 1
opt = nn.SGD(net.trainable_params(), 0.9 if NEW and is_child else 0.1)
step = ms.value_and_grad(lambda x: (net(x) ** 2).mean(), None, opt.parameters)
for _ in range(3 if is_child else 1):
    opt(step(ms.Tensor([[1.0, 1.0]]))[1])
if not is_child:
    subprocess.run([sys.executable, __file__, "child"], check=True)
