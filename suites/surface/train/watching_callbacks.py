"""Callbacks that watch a run or steer it, with other options than callbacks/ gives them."""

import contextlib
import io
import re

import mindspore as ms
from mindspore import nn, train

from mscompat import case
from networks import Losses, dense, regression_data, regression_model, weights
from observing import outcome


def printed_by(run):
    """With each fraction masked: they are times, or are observed as numbers elsewhere."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        run()
    return re.sub(r"\d+\.\d+(e[-+]\d+)?", "N", output.getvalue()).splitlines()


class Scripted(train.Metric):
    """Gives the next of its scores at each evaluation."""

    def __init__(self, scores):
        super().__init__()
        self.scores = iter(scores)

    def clear(self):
        pass

    def update(self, *_):
        pass

    def eval(self):
        return next(self.scores)


def fit(net, scores, callbacks):
    model = regression_model(net, metrics={"score": Scripted(scores)})
    return printed_by(
        lambda: model.fit(len(scores), regression_data(1), regression_data(1), callbacks=callbacks)
    )


@case
def early_stopping_restores_the_best():
    net, losses = dense(), Losses()
    stopper = train.EarlyStopping("score", patience=2, verbose=True, restore_best_weights=True)
    lines = fit(net, [1, 3, 2, 2, 9], [stopper, losses])
    return {"lines": lines, "losses": losses.values, "epoch": stopper.stopped_epoch, **weights(net)}


@case
def plateau_with_a_cooldown_and_a_floor():
    rates = []
    reducer = train.ReduceLROnPlateau("score", 0.5, patience=1, mode="max", cooldown=2, min_lr=0.02)
    reader = train.LambdaCallback(
        on_train_epoch_end=lambda context: rates.append(
            context.original_args().optimizer.learning_rate.asnumpy().copy()
        )
    )
    fit(dense(), [3, 2, 2, 2, 2, 2, 2], [reducer, reader])
    return rates


@case
def monitors_in_fit():
    history = train.History()
    lines = fit(dense(), [1, 2], [train.LossMonitor(2), train.TimeMonitor(), history])
    return {"lines": lines, "epochs": history.epoch, "history": history.history}


@case(may_raise=TypeError)
def time_spent_on_data():
    monitor = train.TimeMonitor(data_time=True)
    return printed_by(lambda: regression_model(dense()).train(1, regression_data(2), monitor))


@case(may_raise=AttributeError)
def flops_of_a_compiled_network():
    ms.set_context(mode=ms.GRAPH_MODE)
    collector = train.FlopsUtilizationCollector(2, computility=10**9)
    model = train.Model(nn.Dense(4, 2, "ones", "zeros"), nn.MSELoss(), metrics={"mae"})
    lines = printed_by(lambda: model.eval(regression_data(2), collector))
    flops = collector.full_model_flops, collector.full_hardware_flops
    return {"last line": lines[-1], "flops": [float(each) for each in flops]}


@case(may_raise=(AttributeError, TypeError))
def flops_collector_without_a_size():
    return {"data_size": train.FlopsUtilizationCollector().data_size}


@case
def plain_callback_changes_nothing():
    net, contexts = dense(), []
    keeper = train.LambdaCallback(on_train_end=contexts.append)
    regression_model(net, metrics={"mae"}).fit(
        1, regression_data(1), regression_data(1), 1, [train.Callback(), keeper]
    )
    (context,) = contexts
    return {
        "stop": [context.get_stop_requested(), context.request_stop(), context.get_stop_requested()],
        **weights(net),
    }


@case
def refusals():
    def with_a_schedule(callback):
        net = dense()
        model = train.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), [0.1, 0.2]))
        return model.train(1, regression_data(1), callback)

    def loss_of_nan():
        net = dense()
        net.bias.set_data(ms.Tensor([float("nan"), 0]))
        return regression_model(net).train(1, regression_data(1), train.LossMonitor())

    actions = {
        "context of a list": lambda: train.RunContext([]),
        "negative patience": lambda: train.EarlyStopping(patience=-1),
        "unknown mode": lambda: train.EarlyStopping(mode="lowest"),
        "growing rate": lambda: train.ReduceLROnPlateau(factor=2.0),
        "slash in a prefix": lambda: train.ModelCheckpoint("a/b"),
        "backup each step": lambda: train.BackupAndRestore("backup", "step"),
        "plateau with a schedule": lambda: with_a_schedule(train.ReduceLROnPlateau("loss")),
        "loss of NaN": loss_of_nan,
    }
    return {name: outcome(lambda action=action: bool(action())) for name, action in actions.items()}
