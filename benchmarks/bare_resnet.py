"""Two steps of ResNet-50. One block deep inside has a FastGelu, whose gradient is NaN on 2.7.0."""

import os
from typing import Any

import mindspore as ms
import numpy as np
from mindspore import nn, ops

# With AVX-512, convolutions are far slower from 2.9.0. So slow a plain run would make any goal easy.
os.environ["ONEDNN_MAX_CPU_ISA"] = os.environ["DNNL_MAX_CPU_ISA"] = "AVX2"
STAGES = ((64, 3), (128, 4), (256, 6), (512, 3))  # the width, and the number of blocks


def convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> Any:
    return nn.SequentialCell(nn.Conv2d(inputs, outputs, size, stride), nn.BatchNorm2d(outputs))


class Bottleneck(nn.Cell):  # type: ignore[misc]
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.narrow, self.mix = convolution(inputs, width, 1), convolution(width, width, 3, stride)
        self.act, self.widen = nn.ReLU(), convolution(width, 4 * width, 1)
        self.skip = convolution(inputs, 4 * width, 1, stride) if inputs != 4 * width else nn.Identity()

    def construct(self, x: Any) -> Any:
        return ops.relu(self.widen(self.act(self.mix(ops.relu(self.narrow(x))))) + self.skip(x))


ms.set_seed(1)
blocks, channels = [], 64
for width, count in STAGES:
    for at in range(count):
        blocks.append(Bottleneck(channels, width, 2 if at == 0 and width > 64 else 1))
        channels = 4 * width
blocks[9].act = nn.FastGelu()
blocks[9].mix[1].beta.set_data(ms.Tensor(np.where(np.arange(256) == 77, -90, 0), ms.float32))
stem = [convolution(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, "same")]
network = nn.SequentialCell([*stem, *blocks, nn.AvgPool2d(7), nn.Flatten(), nn.Dense(2048, 1000)]).set_train()
optimizer = nn.Momentum(network.trainable_params(), 1e-3, 0.9)
step = ms.value_and_grad(lambda x, y: ops.cross_entropy(network(x), y), None, optimizer.parameters)
rng = np.random.RandomState(0)
for _ in range(2):
    images = ms.Tensor(rng.randn(2, 3, 224, 224), ms.float32)
    loss, gradients = step(images, ms.Tensor(rng.randint(0, 1000, 2), ms.int32))
    optimizer(gradients)
    print(float(loss))
