"""Each rank trains a small network of its own. With SLOPE set, rank 1 alone has another activation."""

import os

import mindspore as ms
import numpy as np
from mindspore import nn
from mindspore.communication import get_rank, init

init("mccl")
rank = get_rank()
ms.set_seed(1)
slope = float(os.environ.get("SLOPE", 0.2)) if rank == 1 else 0.2
network = nn.SequentialCell(nn.Dense(4, 4), nn.LeakyReLU(slope), nn.Dense(4, 1))
optimizer = nn.SGD(network.trainable_params(), 0.1)
step = ms.value_and_grad(lambda x: (network(x) ** 2).mean(), None, optimizer.parameters)
rng = np.random.RandomState(rank)
for _ in range(3):
    loss, gradients = step(ms.Tensor(rng.randn(8, 4), ms.float32))
    optimizer(gradients)
    print("loss", loss)
