"""Runs a network. Where SLOWED is set in the environment, its main layer costs three times as much.

The values stay the same. The main layer is `body` in the small network, and `layer3` in mindcv's ResNet.
"""

import argparse
import os
import time

import mindspore as ms
import numpy as np
from mindspore import Tensor, nn

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("kind", choices=["operators", "calls", "loop", "sleep", "memory"])
parser.add_argument(
    "--backward", action="store_true", help="train, with a loop or a sleep in the backward pass"
)
parser.add_argument("--compiled", choices=["graph", "jit"])
parser.add_argument("--mindcv", action="store_true")
parser.add_argument("--steps", type=int, default=60)
args = parser.parse_args()
is_slowed = "SLOWED" in os.environ


def lose(seconds):
    if args.kind == "sleep":
        time.sleep(seconds)
    else:
        until = time.thread_time() + seconds
        while time.thread_time() < until:
            sum(range(1000))


def least_seconds(work):
    times = []
    for _ in range(4):
        began = time.perf_counter()
        work().asnumpy()
        times.append(time.perf_counter() - began)
    return min(times)


class Matrices(nn.Cell):
    def __init__(self):
        super().__init__()
        self.weight = ms.Parameter(np.random.RandomState(1).randn(1024, 1024).astype("f") / 32, name="weight")

    def work(self, x):
        return x @ self.weight @ self.weight

    def construct(self, x):
        return self.work(x)


class Repeating(Matrices):
    def construct(self, x):
        y = self.work(x)
        # With other inputs, or the compiler would do the work only once.
        return ms.ops.select(ms.ops.isnan(y), self.work(x + 1) + self.work(x + 2), y)


class Small(nn.Cell):
    def __init__(self, body):
        super().__init__()
        self.stem, self.body, self.head = nn.Dense(64, 1024), body, nn.Dense(1024, 10)
        self.act = nn.ReLU()

    def construct(self, x):
        return self.head(self.body(self.act(self.stem(x))))


class LateGradient(nn.Cell):
    def __init__(self, seconds):
        super().__init__()
        self.seconds = seconds

    def construct(self, x):
        return x * 1

    def bprop(self, x, out, gradient):
        lose(self.seconds)
        return (gradient,)


def slow_down(layer, x):
    """`x` is like its input. The layer is timed on both targets, so that both do that work."""
    plain = layer.construct
    if args.backward:
        seconds = least_seconds(lambda: ms.grad(layer, 0, layer.trainable_params())(x)[0])
        if is_slowed:
            layer.late = LateGradient(2 * seconds)
            layer.construct = lambda x: layer.late(plain(x))
        return
    seconds = least_seconds(lambda: layer(x))

    def construct(x):
        if args.kind == "calls":
            plain(x), plain(x)
        elif args.kind == "memory":
            np.ones(400_000_000, np.uint8)
        else:
            x.asnumpy()  # or the operators before it would run meanwhile
            lose(2 * seconds)
        return plain(x)

    if is_slowed:
        layer.construct = construct


ms.set_seed(1)
ms.set_context(mode=ms.GRAPH_MODE if args.compiled == "graph" else ms.PYNATIVE_MODE)
draw = np.random.RandomState(0).randn
if args.mindcv:
    from mindcv.models.resnet import BasicBlock, ResNet

    net = ResNet(BasicBlock, [1, 1, 6, 1], num_classes=10)  # most blocks are in layer3, as in ResNet-101
    images = Tensor(draw(2, 3, 32, 32).astype("f"))
    slow_down(net.layer3, Tensor(draw(2, 128, 4, 4).astype("f")))
else:
    net = Small(Repeating() if is_slowed and args.kind == "operators" else Matrices())
    images = Tensor(draw(512, 64).astype("f"))
    if args.kind != "operators":
        slow_down(net.body, Tensor(draw(512, 1024).astype("f")))


def loss_of(x):
    return net(x).square().mean()


if args.backward:
    optimizer = nn.SGD(net.trainable_params(), 0.01)
    step = ms.value_and_grad(loss_of, None, optimizer.parameters)
    for _ in range(args.steps):
        loss, gradients = step(images)
        optimizer(gradients)
else:
    forward = ms.jit(loss_of) if args.compiled == "jit" else loss_of
    for _ in range(args.steps):
        loss = float(forward(images))
print(float(loss))
