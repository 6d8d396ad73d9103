"""Model.train and Model.fit. Runs stay under ten steps, as rounding grows beyond that."""

import mindspore as ms
import mindspore.dataset as ds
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


def trained(net, loss, optimizer, data, **options):
    losses = Losses()
    ms.train.Model(net, loss, optimizer, **options).train(2, data, callbacks=losses, dataset_sink_mode=False)
    return {"losses": losses.values, "weights": weights(net)}


OPTIMIZERS = {
    "sgd": lambda parameters: nn.SGD(parameters, 0.1, weight_decay=0.01),
    "momentum": lambda parameters: nn.Momentum(parameters, 0.1, 0.9),
    "nesterov": lambda parameters: nn.Momentum(parameters, 0.1, 0.9, use_nesterov=True),
    "adam": lambda parameters: nn.Adam(parameters, 0.1),
    "adam_weight_decay": lambda parameters: nn.AdamWeightDecay(parameters, 0.1, weight_decay=0.1),
    "rmsprop": lambda parameters: nn.RMSProp(parameters, 0.01),
    "adagrad": lambda parameters: nn.Adagrad(parameters, learning_rate=0.1),
    "adamax": lambda parameters: nn.AdaMax(parameters, 0.1),
    "ftrl": lambda parameters: nn.FTRL(parameters, learning_rate=0.1),
    "groups": lambda parameters: nn.SGD(
        [{"params": parameters[:1], "lr": 0.01}, {"params": parameters[1:]}], 0.1
    ),
    "cosine_schedule": lambda parameters: nn.SGD(parameters, nn.CosineDecayLR(0.01, 0.1, 4)),
    "rate_per_step": lambda parameters: nn.SGD(parameters, [0.1, 0.1, 0.05, 0.05, 0.01, 0.01]),
}


@case(each=OPTIMIZERS)
def with_optimizer(make_optimizer):
    net = dense()
    return trained(net, nn.MSELoss(), make_optimizer(net.trainable_params()), regression_data())


REGRESSION_LOSSES = {
    "l1": lambda: nn.L1Loss(),
    "huber": lambda: nn.HuberLoss(delta=0.5),
    "rmse": lambda: nn.RMSELoss(),
    "summed_squares": lambda: nn.MSELoss(reduction="sum"),
}


@case(each=REGRESSION_LOSSES)
def with_loss(make_loss):
    net = dense()
    return trained(net, make_loss(), nn.SGD(net.trainable_params(), 0.02), regression_data())


CLASS_LOSSES = {
    "cross_entropy": lambda: nn.CrossEntropyLoss(),
    "softmax_with_logits": lambda: nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean"),
}


@case(each=CLASS_LOSSES)
def classifier(make_loss):
    net = with_fixed_weights(nn.SequentialCell(nn.Dense(4, 5), nn.ReLU(), nn.Dense(5, 3)))
    return trained(net, make_loss(), nn.SGD(net.trainable_params(), 0.1), classification_data())


@case
def in_graph_mode():
    ms.set_context(mode=ms.GRAPH_MODE)
    net = nn.Dense(4, 2, weight_init="ones", bias_init="zeros")
    return trained(net, nn.MSELoss(), nn.Adam(net.trainable_params(), 0.1), regression_data())


@case
def small_convolution():
    generator = np.random.RandomState(0)
    arrays = generator.randn(4, 1, 4, 4).astype(np.float32), generator.randn(4, 2).astype(np.float32)
    data = ds.NumpySlicesDataset(arrays, ["x", "y"], shuffle=False).batch(2)
    net = with_fixed_weights(
        nn.SequentialCell(nn.Conv2d(1, 2, 3, pad_mode="valid"), nn.Flatten(), nn.Dense(8, 2))
    )
    return trained(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.1), data)


@case
def frozen_parameter_stays():
    net = dense()
    net.bias.requires_grad = False
    return trained(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.1), regression_data())


@case
def with_a_fixed_loss_scale():
    net = dense()
    optimizer = nn.SGD(net.trainable_params(), 0.1, loss_scale=128.0)
    manager = ms.amp.FixedLossScaleManager(128.0, drop_overflow_update=False)
    return trained(net, nn.MSELoss(), optimizer, regression_data(), loss_scale_manager=manager)


@case
def by_a_hand_written_loop():
    net, loss = dense(), nn.MSELoss()
    optimizer = nn.SGD(net.trainable_params(), 0.1)
    step = ms.value_and_grad(lambda x, y: loss(net(x), y), None, optimizer.parameters)
    for x, y in regression_data().create_tuple_iterator(num_epochs=1):
        optimizer(ms.ops.clip_by_global_norm(step(x, y)[1], 0.5))
    return weights(net)


@case
def from_a_train_one_step_cell():
    net = dense()
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params(), 0.1))
    return trained(step, None, None, regression_data())["losses"], weights(net)


@case
def initial_epoch_skips_ahead():
    losses = Losses()
    regression_model(dense()).train(3, regression_data(), losses, dataset_sink_mode=False, initial_epoch=2)
    return losses.values


@case
def fit_trains_and_leaves_the_mode():
    net = dense()
    regression_model(net, metrics={"mae"}).fit(2, regression_data(), regression_data(1))
    return weights(net), net.training


@case(may_raise=ValueError)
def zero_epochs():
    return [regression_model(dense()).train(0, regression_data())]


@case(may_raise=ValueError, env={"PERF_DUMP_CONFIG": "junk"})
def malformed_perf_dump_config():
    net = dense()
    regression_model(net).train(1, regression_data(1))
    return weights(net)
