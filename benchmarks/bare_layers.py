"""`bare_layers.py dense|conv LAYERS pynative|graph STEPS` trains blocks, of which one differs after 2.7.0."""

import sys
from typing import Any

import mindspore as ms
import numpy as np
from mindspore import nn

kind, layers, mode, steps = sys.argv[1], int(sys.argv[2]), sys.argv[3], int(sys.argv[4])
ms.set_context(mode=ms.GRAPH_MODE if mode == "graph" else ms.PYNATIVE_MODE)
ms.set_seed(1)


class Block(nn.Cell):  # type: ignore[misc]
    def __init__(self, slope: float) -> None:
        super().__init__()
        self.mix = (
            nn.Dense(16, 16)
            if kind == "dense"
            else nn.SequentialCell(nn.Conv2d(16, 16, 3), nn.BatchNorm2d(16))
        )
        self.act = nn.LeakyReLU(slope)

    def construct(self, x: Any) -> Any:
        return x + 0.01 * self.act(self.mix(x))


# The fault is small enough to need the nudged run.
slopes = [0.201 if at == layers // 2 and ms.__version__ != "2.7.0" else 0.2 for at in range(layers)]
network = nn.SequentialCell([Block(slope) for slope in slopes]).set_train()
step = nn.TrainOneStepCell(
    nn.WithLossCell(network, nn.MSELoss()), nn.Momentum(network.trainable_params(), 1e-3, 0.9)
)
rng = np.random.RandomState(0)
shape = (8, 16) if kind == "dense" else (8, 16, 32, 32)
for _ in range(steps):
    loss = step(ms.Tensor(rng.randn(*shape), ms.float32), ms.Tensor(rng.randn(*shape), ms.float32))
print(loss)
