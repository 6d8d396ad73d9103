"""Callbacks of a pipeline, and the ways to hold it in step with its reader."""

import mindspore.dataset as ds
import numpy as np

from mscompat import case
from networks import Losses, dense, regression_data, regression_model
from observing import outcome
from pipelines import column, epochs, numbers


def position(context):
    return [context.cur_epoch_num, context.cur_step_num_in_epoch, context.cur_step_num]


class Recording(ds.DSCallback):
    """Events by kind, as the beginnings and the ends come from different threads."""

    def __init__(self, step_size):
        super().__init__(step_size)
        self.events = {}

    def note(self, event, context):
        getattr(super(), event)(context)
        self.events.setdefault(event, []).append(position(context))

    def ds_begin(self, ds_run_context):
        self.note("ds_begin", ds_run_context)

    def ds_epoch_begin(self, ds_run_context):
        self.note("ds_epoch_begin", ds_run_context)

    def ds_epoch_end(self, ds_run_context):
        self.note("ds_epoch_end", ds_run_context)

    def ds_step_begin(self, ds_run_context):
        self.note("ds_step_begin", ds_run_context)

    def ds_step_end(self, ds_run_context):
        self.note("ds_step_end", ds_run_context)


@case(each={"every step": (1, 1), "every other step": (2, 1), "repeated": (1, 2)})
def dataset_callback(row):
    step_size, repeats = row
    callback = Recording(step_size)
    data = numbers(3).map(np.negative, "x", num_parallel_workers=1, callbacks=callback).repeat(repeats)
    return {"rows": epochs(data, 2), "events": callback.events}


@case
def bad_callbacks_are_refused():
    class Failing(ds.DSCallback):
        def ds_step_begin(self, ds_run_context):
            raise KeyError("step")

    makers = {
        "no methods": ds.DSCallback,
        "no waiting methods": ds.WaitedDSCallback,
        "step size zero": lambda: Failing(0),
        "failing": Failing,
        "a function": lambda: print,
    }
    return {
        name: outcome(lambda make=make: column(numbers(2).map(abs, "x", callbacks=make())))
        for name, make in makers.items()
    }


@case
def callback_that_waits_for_training():
    class Shrinking(ds.WaitedDSCallback):
        def __init__(self):
            super().__init__()
            self.scale = np.float32(1)
            self.events = []

        def sync_epoch_begin(self, train_run_context, ds_run_context):
            super().sync_epoch_begin(train_run_context, ds_run_context)
            self.events.append(["epoch", *position(ds_run_context)])

        def sync_step_begin(self, train_run_context, ds_run_context):
            super().sync_step_begin(train_run_context, ds_run_context)
            self.events.append(["step", *position(ds_run_context)])
            self.scale /= 2

    waiting, losses = Shrinking(), Losses()
    data = regression_data(2).map(lambda x: x * waiting.scale, "x", num_parallel_workers=1, callbacks=waiting)
    regression_model(dense()).train(2, data, callbacks=[waiting, losses], dataset_sink_mode=False)
    return {"events": waiting.events, "losses": np.float32(losses.values)}


@case(each={"rows": 1, "batches": 2})
def sync_wait(batch_size):
    state = {"offset": 0}
    data = numbers(6).sync_wait("offset", callback=state.update)
    data = data.map(lambda x: x + state["offset"], "x", num_parallel_workers=1).batch(batch_size)
    seen = []
    for (values,) in data.create_tuple_iterator(num_epochs=1, output_numpy=True):
        seen.append(values)
        data.sync_update("offset", data={"offset": 100 * len(seen)})
    return seen


@case
def bad_synchronization_is_refused():
    def waiting():
        return numbers(4).sync_wait("ready")

    attempts = {
        "no batches": lambda: numbers(4).sync_wait("ready", 0),
        "name used twice": lambda: waiting().sync_wait("ready"),
        "shuffled afterwards": lambda: waiting().shuffle(2),
        "unknown name": lambda: waiting().sync_update("other"),
    }
    return {name: outcome(lambda attempt=attempt: attempt() is None) for name, attempt in attempts.items()}


@case
def releasing_bad_counts_is_refused():
    data = numbers(4).sync_wait("ready")
    return [outcome(lambda count=count: data.sync_update("ready", count)) for count in (0, -1, 1.5)]
