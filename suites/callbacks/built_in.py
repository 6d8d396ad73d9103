"""The callbacks that come with MindSpore."""

import contextlib
import io
import os
import re

import mindspore as ms
from mindspore import nn, train

from mscompat import case
from networks import Losses, dense, regression_data, regression_model, weights


def printed_by(callback):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        regression_model(dense()).train(2, regression_data(2), callbacks=callback)
    return output.getvalue().splitlines()


@case
def loss_monitor_lines():
    # Strings compare exactly, so each loss is taken out as a number.
    parts = [re.split(r"(\d+\.\d+)", line) for line in printed_by(train.LossMonitor())]
    return [[text, float(loss), rest] for text, loss, rest in parts]


@case
def time_monitor_lines():
    return printed_by(train.TimeMonitor())


@case
def history_per_epoch():
    history = train.History()
    regression_model(dense()).train(2, regression_data(), callbacks=history)
    return history.epoch, history.history


@case
def checkpoints_kept():
    config = train.CheckpointConfig(save_checkpoint_steps=2, keep_checkpoint_max=5)
    saver = train.ModelCheckpoint("net", "saved", config)
    regression_model(dense()).train(2, regression_data(), callbacks=saver)
    return sorted(name for name in os.listdir("saved") if name.endswith(".ckpt"))


@case
def checkpoint_holds_optimizer_state():
    net = dense()
    model = train.Model(net, nn.MSELoss(), nn.Momentum(net.trainable_params(), 0.1, 0.9))
    saver = train.ModelCheckpoint("net", "saved", train.CheckpointConfig(save_checkpoint_steps=3))
    model.train(1, regression_data(), callbacks=saver)
    return {name: value.asnumpy() for name, value in ms.load_checkpoint("saved/net-1_3.ckpt").items()}


@case
def early_stopping():
    losses = Losses()
    stopper = train.EarlyStopping("mae", min_delta=10, patience=2, mode="min")
    model = regression_model(dense(), metrics={"mae"})
    model.fit(8, regression_data(1), regression_data(1), callbacks=[stopper, losses])
    return losses.values


@case
def learning_rate_scheduler():
    net = dense()
    halve = train.LearningRateScheduler(lambda rate, step: rate / 2)
    regression_model(net).train(1, regression_data(), callbacks=halve)
    return weights(net)


@case
def reduce_rate_on_plateau():
    net = dense()
    optimizer = nn.SGD(net.trainable_params(), 0.1)
    reducer = train.ReduceLROnPlateau("mae", factor=0.5, patience=1, mode="min", min_delta=10)
    model = train.Model(net, nn.MSELoss(), optimizer, metrics={"mae"})
    model.fit(4, regression_data(1), regression_data(1), callbacks=reducer)
    return optimizer.learning_rate.asnumpy()


@case(may_raise=ImportError)
def tft_register():
    from mindspore.train import TFTRegister

    return issubclass(TFTRegister, train.Callback)
