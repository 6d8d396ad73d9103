"""Model and DatasetHelper, beyond the common paths that model/ has."""

import mindspore as ms
import numpy as np
from mindspore import train

from mscompat import case
from networks import Losses, dense, regression_data, regression_model
from observing import outcome


@case
def fit_with_a_list_of_epochs():
    results = []

    def note(run_context):
        parameters = run_context.original_args()
        results.append([parameters.cur_epoch_num, parameters.cur_step_num, parameters.get("eval_results")])

    model = regression_model(dense(), metrics={"mae", "loss"})
    model.fit(
        4, regression_data(1), regression_data(2), [2, 4], train.LambdaCallback(None, note), initial_epoch=1
    )
    return results


@case
def training_twice_then_inference():
    net, losses, data = dense(), Losses(), regression_data(2)
    model = regression_model(net, metrics={"mse"})
    returned = [model.train(1, data, losses) for _ in range(2)]
    return {
        "returned": returned,
        "losses": losses.values,
        "eval": model.eval(data),
        "predict": model.predict(ms.Tensor(np.eye(1, 4, dtype=np.float32))),
        "networks": [type(each).__name__ for each in (model.train_network, model.eval_network)],
        "data of another model": outcome(lambda: regression_model(dense()).train(1, data)),
    }


@case
def refusals():
    def trained(**options):
        return regression_model(dense()).train(1, regression_data(1), **options)

    model = regression_model(dense())
    actions = {
        "unknown option": lambda: bool(regression_model(dense(), scale=2)),
        "amp without an optimizer": lambda: bool(train.Model(dense(), amp_level="O2")),
        "metrics without a loss": lambda: bool(train.Model(dense(), metrics={"mae"})),
        "sink size of zero": lambda: trained(sink_size=0),
        "past the last epoch": lambda: trained(initial_epoch=1),
        "one column": lambda: model.train(1, regression_data(1).project("x")),
        "fit without metrics": lambda: model.fit(1, regression_data(1), regression_data(1)),
        "build": lambda: model.build(regression_data(1)),
        "infer_train_layout": lambda: model.infer_train_layout(regression_data(1)),
        "infer_predict_layout": lambda: model.infer_predict_layout(ms.Tensor(np.ones((1, 4), np.float32))),
        "data_sink": lambda: bool(train.data_sink(dense(), regression_data(1))),
    }
    return {name: outcome(action) for name, action in actions.items()}


@case
def helper_without_sinking():
    helper = train.DatasetHelper(regression_data(2), dataset_sink_mode=False, epoch_num=2)
    return {
        "epochs": [[labels for _, labels in helper] for _ in range(2)],
        "connected": outcome(lambda: bool(train.connect_network_with_dataset(dense(), helper))),
    }


@case
def helper_of_a_dataset_that_has_its_queue():
    data, net = regression_data(3), dense()
    refused = outcome(lambda: bool(train.DatasetHelper(regression_data(3))))  # a CPU has no device queue
    data.__transfer_dataset__ = data.device_que()  # as an earlier helper leaves it
    helper = train.DatasetHelper(data, sink_size=2)
    seen = {
        "first helper": refused,
        "types and shapes": helper.types_shapes(),
        "sink size": helper.sink_size(),
        "inputs": list(helper),
        "is the same network": train.connect_network_with_dataset(net, helper) is net,
    }
    return {**seen, "controls": [helper.continue_send(), helper.stop_send(), helper.release()]}
