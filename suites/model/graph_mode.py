"""Model in graph mode, which compiles the step and so takes other paths than PyNative."""

import mindspore as ms
import numpy as np
from mindspore import nn

from mscompat import case
from networks import (
    Losses,
    classification_data,
    dense,
    regression_data,
    regression_model,
    weights,
    with_fixed_weights,
)

ms.set_context(mode=ms.GRAPH_MODE)

OPTIMIZERS = {
    "sgd": lambda parameters: nn.SGD(parameters, 0.1, momentum=0.5, dampening=0.1),
    "momentum": lambda parameters: nn.Momentum(parameters, 0.1, 0.9, weight_decay=0.01),
    "adam_weight_decay": lambda parameters: nn.AdamWeightDecay(parameters, 0.1, weight_decay=0.1),
    "exponential_schedule": lambda parameters: nn.SGD(parameters, nn.ExponentialDecayLR(0.1, 0.5, 2)),
}


@case(each=OPTIMIZERS)
def train_with(make_optimizer):
    net, losses = dense(), Losses()
    model = ms.train.Model(net, nn.MSELoss(), make_optimizer(net.trainable_params()))
    model.train(2, regression_data(), callbacks=losses, dataset_sink_mode=False)
    return losses.values, weights(net)


@case
def train_a_classifier():
    net = with_fixed_weights(nn.SequentialCell(nn.Dense(4, 5), nn.Tanh(), nn.Dense(5, 3)))
    model = ms.train.Model(net, nn.CrossEntropyLoss(), nn.SGD(net.trainable_params(), 0.1))
    model.train(1, classification_data())
    return weights(net)


@case
def running_statistics_after_training():
    net = with_fixed_weights(nn.SequentialCell(nn.BatchNorm1d(4), nn.Dense(4, 2)))
    regression_model(net).train(1, regression_data())
    return net[0].moving_mean, net[0].moving_variance


@case
def eval_sees_the_trained_weights():
    model = regression_model(dense(), metrics={"mse"})
    before = model.eval(regression_data(1))
    model.train(1, regression_data())
    return before, model.eval(regression_data(1))


@case
def smaller_last_batch():
    net, losses = dense(), Losses()
    rows = np.eye(5, 4, dtype=np.float32), np.ones((5, 2), np.float32)
    data = ms.dataset.NumpySlicesDataset(rows, ["x", "y"], shuffle=False).batch(3)
    regression_model(net).train(1, data, callbacks=losses)
    return losses.values


@case
def sink_mode_with_a_sink_size():
    losses = Losses()
    regression_model(dense()).train(2, regression_data(), losses, dataset_sink_mode=True, sink_size=2)
    return losses.values


@case
def predict_a_batch():
    return ms.train.Model(dense()).predict(ms.Tensor(np.eye(2, 4, dtype=np.float32)))
