"""When callbacks are called, and what they are told."""

import mindspore as ms

from mscompat import case
from networks import Losses, dense, regression_data, regression_model


class Recorder(ms.train.Callback):
    """Notes every hook that is called."""

    def __init__(self):
        super().__init__()
        self.calls = []
        for phase in ("train", "eval"):
            for moment in ("begin", "epoch_begin", "step_begin", "step_end", "epoch_end", "end"):
                hook = f"on_{phase}_{moment}"
                setattr(self, hook, lambda _, hook=hook: self.calls.append(hook))


class Reader(ms.train.Callback):
    """Applies a function to the parameters after each training step."""

    def __init__(self, read):
        super().__init__()
        self.read, self.seen = read, []

    def on_train_step_end(self, run_context):
        self.seen.append(self.read(run_context.original_args()))


def read_in_training(read, epochs=1, batches=1, **options):
    reader = Reader(read)
    regression_model(dense()).train(epochs, regression_data(batches), callbacks=reader, **options)
    return reader.seen


RUNS = {
    "train": lambda model, callback: model.train(2, regression_data(2), callbacks=callback),
    "eval": lambda model, callback: model.eval(regression_data(2), callbacks=callback),
    "fit": lambda model, callback: model.fit(1, regression_data(1), regression_data(1), callbacks=callback),
}


@case(each=RUNS)
def order_of_hooks(run):
    recorder = Recorder()
    run(regression_model(dense(), metrics={"mae"}), recorder)
    return recorder.calls


@case
def optional_parameter_keys():
    optional = ("loss_scale_mananger", "is_arf", "initial_step")  # the first is MindSpore's own spelling
    return read_in_training(lambda parameters: [key for key in optional if key in parameters])


@case
def step_and_epoch_counters():
    return read_in_training(lambda p: [p.cur_epoch_num, p.cur_step_num, p.batch_num, p.epoch_num], 2, 2)


@case
def sink_mode_as_callbacks_see_it():
    return read_in_training(lambda p: [p.cur_step_num, p.dataset_sink_mode], 1, 2, dataset_sink_mode=True)


@case
def request_stop_ends_training():
    class StopAtTwo(ms.train.Callback):
        def on_train_step_end(self, run_context):
            if run_context.original_args().cur_step_num == 2:
                run_context.request_stop()

    losses = Losses()
    regression_model(dense()).train(2, regression_data(), callbacks=[StopAtTwo(), losses])
    return losses.values


@case
def old_hook_names_are_called():
    steps = []

    class Old(ms.train.Callback):
        def step_end(self, run_context):
            steps.append(run_context.original_args().cur_step_num)

    regression_model(dense()).train(1, regression_data(2), callbacks=Old())
    return steps


@case(may_raise=TypeError)
def a_function_is_not_a_callback():
    return [regression_model(dense()).train(1, regression_data(1), callbacks=[print])]
