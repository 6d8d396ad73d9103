"""Trains in graph mode, saves, and resumes a new network and optimizer from the checkpoints."""

import tempfile
from pathlib import Path

import mindspore as ms
import numpy as np
from mindspore import nn

ms.set_context(mode=ms.GRAPH_MODE)
rng = np.random.RandomState(4)
x = rng.randn(12, 8, 4).astype(np.float32)
y = x[..., :3] * 2 - 1


def build():
    net = nn.Dense(4, 3, weight_init="zeros", bias_init="ones")
    optimizer = nn.Adam(net.trainable_params(), nn.piecewise_constant_lr([4, 8, 12], [0.1, 0.05, 0.02]))
    return net, optimizer


def train(net, optimizer, steps):
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), optimizer).set_train()
    for index in steps:
        print(index, step(ms.Tensor(x[index]), ms.Tensor(y[index])))


with tempfile.TemporaryDirectory() as folder:
    net_file, optimizer_file = str(Path(folder, "net.ckpt")), str(Path(folder, "optimizer.ckpt"))
    net, optimizer = build()
    train(net, optimizer, range(6))
    ms.save_checkpoint(net, net_file)
    ms.save_checkpoint(optimizer, optimizer_file)
    print("saved in", folder)

    net, optimizer = build()
    ms.load_param_into_net(net, ms.load_checkpoint(net_file))
    ms.load_param_into_net(optimizer, ms.load_checkpoint(optimizer_file))
    train(net, optimizer, range(6, 12))
