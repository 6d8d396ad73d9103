"""One piece of training, executed in each of the ways that devices and modes offer.

No result may depend on the way, so every device can be held to the CPU's goldens. Whether data really sank
is reported beside the result, not in it.
"""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

from mscompat import case
from networks import (
    classification_data,
    dense,
    regression_data,
    regression_model,
    weights,
    with_fixed_weights,
)

SINK = {"fed": False, "sunk": True}


def two_layers():
    return with_fixed_weights(nn.SequentialCell(nn.Dense(4, 6), nn.ReLU(), nn.Dense(6, 2)))


def by_position(net):
    return list(weights(net).values())


@case(each=SINK)
def train(sink):
    net = two_layers()
    regression_model(net).train(2, regression_data(), dataset_sink_mode=sink)
    return by_position(net)


@case
def train_with_an_epoch_as_the_sink_size():
    net = dense()
    regression_model(net).train(2, regression_data(batches=3), dataset_sink_mode=True, sink_size=3)
    return by_position(net)


@case(each=SINK)
def fit_and_evaluate(sink):
    net = dense(3)
    loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    model = ms.train.Model(
        net, loss, nn.Momentum(net.trainable_params(), 0.1, 0.9), metrics={"accuracy", "loss"}
    )
    model.fit(
        2, classification_data(), classification_data(), dataset_sink_mode=sink, valid_dataset_sink_mode=sink
    )
    scores = model.eval(classification_data(), dataset_sink_mode=sink)
    return {name: float(score) for name, score in scores.items()}, by_position(net)


@case
def predict_with_convolution():
    net = with_fixed_weights(
        nn.SequentialCell(nn.Conv2d(2, 3, 3, has_bias=True), nn.ReLU(), nn.MaxPool2d(2, 2))
    )
    images = np.random.RandomState(3).randn(2, 2, 4, 4).astype(np.float32)
    return ms.train.Model(net).predict(ms.Tensor(images))


@case(each={"O0": "O0", "O1": "O1", "O2": "O2", "O3": "O3"})
def amp_level(level):
    """Half precision rounds these inputs to integers. Its sums are then exact, in whatever order."""
    generator = np.random.RandomState(4)
    x = (generator.choice([-2, -1, 1, 2], (4, 4)) + 2**-13).astype(np.float32)
    y, start = (generator.randint(-4, 5, shape).astype(np.float32) / 4 for shape in ((4, 2), (2, 4)))
    net = nn.SequentialCell(nn.Dense(4, 2, weight_init=ms.Tensor(start), bias_init="zeros"), nn.ReLU())
    options = {} if level == "O0" else {"loss_scale_manager": None}  # the CPU has no overflow check for O2
    data = ds.NumpySlicesDataset((x, y), ["x", "y"], shuffle=False).batch(4)
    regression_model(net, amp_level=level, **options).train(1, data, dataset_sink_mode=True)
    return by_position(net)


@case(each={"O0": "O0", "O1": "O1", "O2": "O2"})
def jit_level(level):
    net = two_layers()
    net.set_jit_config(ms.JitConfig(jit_level=level))
    regression_model(net).train(1, regression_data(), dataset_sink_mode=False)
    return by_position(net)


@case(each={"plain": lambda step: step, "jit": ms.jit})
def hand_written_loop(compiled):
    net, loss = two_layers(), nn.MSELoss()
    optimizer = nn.Adam(net.trainable_params(), 0.01)

    def forward(x, y):
        return loss(net(x), y)

    with_gradients = ms.value_and_grad(forward, None, optimizer.parameters)

    def step(x, y):
        value, gradients = with_gradients(x, y)
        return ms.ops.depend(value, optimizer(gradients))

    step = compiled(step)
    losses = [step(x, y).asnumpy().copy() for x, y in regression_data().create_tuple_iterator(num_epochs=1)]
    return losses, by_position(net)


@case
def static_loss_scale():
    net = dense()
    optimizer = nn.SGD(net.trainable_params(), 0.1, loss_scale=128.0)
    manager = ms.amp.FixedLossScaleManager(128.0, drop_overflow_update=False)
    model = ms.train.Model(net, nn.MSELoss(), optimizer, loss_scale_manager=manager)
    model.train(1, regression_data(), dataset_sink_mode=True)
    return by_position(net)
