"""`planted_origins.py NAME` trains a model for two steps, with faults planted unless MindSpore is 2.7.0.

planted_origins.toml has each NAME, with its model and its faults.
"""

import sys
from pathlib import Path

import mindspore as ms
import numpy as np
import tomllib
from mindspore import Tensor, nn, ops

PLAN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())[sys.argv[1]]
ms.set_context(mode=ms.GRAPH_MODE if PLAN.get("compiled") == "graph" else ms.PYNATIVE_MODE)
ms.set_seed(1)
rng = np.random.RandomState(1)


class Steeper(nn.Cell):
    """Passes its input on, and a gradient that is 2% too large back."""

    def construct(self, x):
        return x * 1

    def bprop(self, x, out, dout):
        return (dout * 1.02,)


class SteepReLU(nn.Cell):
    def construct(self, x):
        return ops.relu(x)

    def bprop(self, x, out, dout):
        return (dout * (x > -0.1).astype(x.dtype),)


class HardSiLU(nn.Cell):
    def construct(self, x):
        return x * ops.relu6(x + 3) / 6


def subclassed(cell, construct):
    cell.__class__ = type(type(cell).__name__, (type(cell),), {"construct": construct})


def average_pooling(cell):
    return nn.AvgPool2d(cell.kernel_size, cell.stride, cell.pad_mode)


def leaky(cell):
    return nn.LeakyReLU(0.01)


def hard_silu(cell):
    return HardSiLU()


def steep_relu(cell):
    return SteepReLU()


def larger_epsilon(cell):
    cell.bn_train = ops.BatchNorm(True, cell.eps + 1e-3, cell.momentum)


def faster_average(cell):
    """Only the running statistics differ."""
    cell.bn_train = ops.BatchNorm(True, cell.eps, cell.momentum * 1.5)


def flipped_kernel(cell):
    subclassed(cell, lambda self, x: self.conv2d(x, ops.flip(self.weight, (3,))))


def scaled_result(cell):
    cell.register_forward_hook(lambda cell, inputs, output: output * 1.001)


def scaled_gradient(cell):
    cell.register_backward_hook(
        lambda cell, grad_input, grad_output: tuple(1.02 * each for each in grad_input)
    )


def scaled_weight_gradient(cell):
    def construct(self, x):
        return self.conv2d(x, steeper(self.weight))

    steeper = Steeper()
    subclassed(cell, construct)


def no_shortcut(cell):
    subclassed(cell, lambda self, x: self.conv2(self.conv1(x)))


def weak_shortcut(cell):
    def construct(self, x):
        out = self.bn2(self.conv2(self.relu(self.bn1(self.conv1(x)))))
        out += 0.9 * x
        return self.relu(out)

    subclassed(cell, construct)


def cut_shortcut(cell):
    def construct(self, x):
        out = self.bn2(self.conv2(self.relu(self.bn1(self.conv1(x)))))
        out += ops.stop_gradient(x)
        return self.relu(out)

    subclassed(cell, construct)


def cut_branch(cell):
    def construct(self, x):
        return x + self.conv2(ops.stop_gradient(self.conv1(x)))

    subclassed(cell, construct)


def aliased_shortcut(cell):
    """No fault, but compiled `+=` works in place from 2.8.0. So it is planted on both releases."""

    def construct(self, x):
        out = self.conv1(x)
        kept = out
        out += 1
        return x + self.conv2(out * kept)

    subclassed(cell, construct)


def plant(network):
    for fault in PLAN["faults"]:
        owner_path, _, name = fault["cell"].rpartition(".")
        owner = network
        for part in filter(None, owner_path.split(".")):
            owner = owner._cells[part]
        if ms.__version__ != "2.7.0" or fault["how"] == "aliased_shortcut":
            replacement = globals()[fault["how"]](owner._cells[name])
            if replacement is not None and isinstance(owner, (nn.SequentialCell, nn.CellList)):
                owner[int(name)] = replacement
            elif replacement is not None:
                setattr(owner, name, replacement)


def classifier(name):
    from mindcv.loss import create_loss
    from mindcv.models import create_model

    network, loss = create_model(name, num_classes=8), create_loss("CE", label_smoothing=0.1)
    batch = Tensor(rng.randn(4, 3, 64, 64), ms.float32), Tensor(rng.randint(8, size=4), ms.int32)

    def forward(images, labels):
        return loss(network(images), labels)

    return network, forward, batch


def detector():
    from mindyolo.models import create_loss, create_model
    from mindyolo.utils.config import Config, load_config

    config = Config(load_config("detector.yaml")[0])
    network = create_model("yolov4", config.network, num_classes=config.classes)
    loss = create_loss(**config.loss, anchors=config.network.anchors, nc=config.classes)
    boxes = [[[image, rng.randint(3), *rng.uniform(0.3, 0.6, 4)] for _ in range(2)] for image in range(4)]
    batch = Tensor(rng.rand(4, 3, 64, 64), ms.float32), Tensor(np.array(boxes), ms.float32)

    def forward(images, labels):
        return loss(network(images), labels, images)[0]

    def forward_without_loss(images, labels):
        """mindyolo's loss does not compile on the CPU."""
        return sum([(level[0] ** 2).mean() for level in network(images)])

    return network, forward_without_loss if "compiled" in PLAN else forward, batch


network, forward, batch = detector() if PLAN["model"] == "yolov4" else classifier(PLAN["model"])
plant(network)
network.set_train()
optimizer = nn.Momentum(network.trainable_params(), 1e-3, 0.9)
gradient = ms.value_and_grad(forward, None, optimizer.parameters)


def step(images, labels):
    loss, gradients = gradient(images, labels)
    optimizer(gradients)
    return loss


step = ms.jit(step) if "compiled" in PLAN else step
for _ in range(2):
    print(float(step(*batch)))
