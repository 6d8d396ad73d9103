"""Callbacks that save a run, so that it can go on later."""

import os
import signal

import mindspore as ms
from mindspore import train

from mscompat import case
from networks import Losses, dense, regression_data, regression_model, weights
from observing import files_left, outcome


def at_step(step, action):
    def act(run_context):
        if run_context.original_args().cur_step_num == step:
            action()

    return train.LambdaCallback(on_train_step_begin=act, on_eval_step_begin=act)


def fail():
    raise InterruptedError


def checkpoints_in(folder):
    return [name for name in files_left(folder) if name.endswith(".ckpt")]


@case
def checkpoint_policies():
    options = (
        {},
        {"save_checkpoint_steps": 3, "save_checkpoint_seconds": 60, "keep_checkpoint_per_n_minutes": 2},
        {"save_checkpoint_steps": None, "save_checkpoint_seconds": 60, "keep_checkpoint_max": 0},
        {"save_checkpoint_steps": 0, "keep_checkpoint_max": 0},
        {"save_checkpoint_steps": -1},
        {"append_info": ["loss"]},
    )
    return [
        outcome(lambda each=each: train.CheckpointConfig(**each).get_checkpoint_policy()) for each in options
    ]


@case
def two_runs_into_one_folder():
    for _ in range(2):
        net = dense()
        appended = ["epoch_num", "step_num", {"rate": 0.5}]
        config = train.CheckpointConfig(2, keep_checkpoint_max=1, saved_network=net, append_info=appended)
        saver = train.ModelCheckpoint("net", "saved", config)
        regression_model(net).train(1, regression_data(3), saver)
    return {
        "files": files_left("saved"),
        "latest": os.path.relpath(saver.latest_ckpt_file_name),
        "content": ms.load_checkpoint(saver.latest_ckpt_file_name),
    }


@case
def checkpoint_at_an_error():
    config = train.CheckpointConfig(9, append_info=["epoch_num", "step_num"], exception_save=True)
    callbacks = [train.ModelCheckpoint("net", "saved", config), at_step(3, fail)]
    ended = outcome(lambda: regression_model(dense()).train(2, regression_data(2), callbacks))
    (name,) = checkpoints_in("saved")
    saved = ms.load_checkpoint(f"saved/{name}")
    return {"ended": ended, "name": name, **{key: saved[key] for key in ("bias", "epoch_num", "step_num")}}


@case
def backup_and_restore():
    callbacks = [train.BackupAndRestore("backup"), at_step(2, fail)]
    ended = outcome(lambda: regression_model(dense()).train(2, regression_data(1), callbacks))
    left, net, losses = files_left("backup"), dense(), Losses()
    regression_model(net).train(1, regression_data(1), [train.BackupAndRestore("backup"), losses])
    return {"ended": ended, "left": [left, files_left("backup")], "losses": losses.values, **weights(net)}


def on_request():
    """The callback, and another that sends this process its signal in the second step."""
    stopper = train.OnRequestExit(save_mindir=False, directory="saved", sig=int(signal.SIGUSR1))
    return [stopper, at_step(2, lambda: signal.raise_signal(signal.SIGUSR1))]


@case
def exit_requested_in_training():
    losses = Losses()
    regression_model(dense()).train(2, regression_data(2), [*on_request(), losses])
    (name,) = checkpoints_in("saved")
    return {"losses": losses.values, "saved bias": ms.load_checkpoint(f"saved/{name}")["bias"]}


@case
def exit_requested_in_evaluation():
    metrics = regression_model(dense(), metrics={"mae"}).eval(regression_data(3), on_request())
    return {"metrics": metrics, "files": files_left("saved")}


@case
def signal_of_an_exit_by_position():
    return int(train.OnRequestExit(False, False, "net", "saved", int(signal.SIGUSR1)).sig)


@case(may_raise=(AttributeError, ValueError))
def fault_tolerance_with_no_fault():
    os.environ["MS_ENABLE_TFT"] = "{TRE:1}"  # the one kind of fault tolerance that needs no Ascend
    net, losses = dense(), Losses()
    wrapped = train.TrainFaultTolerance.get_optimizer_wrapper(ms.nn.SGD)
    regression_model(net).train(1, regression_data(2), [train.TrainFaultTolerance("saved"), losses])
    return {"losses": losses.values, "wrapper": [each.__name__ for each in wrapped.__mro__[:2]]}
