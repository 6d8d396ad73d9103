"""Model.eval and Model.predict."""

import mindspore as ms
import numpy as np
from mindspore import nn

from mscompat import case
from networks import classification_data, dense, regression_data


@case
def regression_metrics():
    return ms.train.Model(dense(), nn.MSELoss(), metrics={"mae", "mse", "loss"}).eval(regression_data())


@case
def classification_metrics():
    metrics = {
        "accuracy": ms.train.Accuracy(),
        "top2": ms.train.TopKCategoricalAccuracy(2),
        "f1": ms.train.F1(),
    }
    return ms.train.Model(dense(3), nn.CrossEntropyLoss(), metrics=metrics).eval(classification_data())


@case(may_raise=ValueError)
def eval_without_metrics():
    return ms.train.Model(dense(), nn.MSELoss()).eval(regression_data())


@case
def requires_grad_after_eval():
    net = nn.WithEvalCell(dense(), nn.MSELoss())
    net.set_grad(True)
    ms.train.Model(net, eval_network=net, metrics={"mae"}, eval_indexes=[0, 1, 2]).eval(regression_data(1))
    return net.requires_grad


@case
def predict_a_batch():
    return ms.train.Model(dense()).predict(ms.Tensor(np.eye(2, 4, dtype=np.float32)))


@case
def predict_turns_dropout_off():
    net = nn.Dropout(p=0.5).set_train()
    return ms.train.Model(net).predict(ms.Tensor(np.ones(8, np.float32))), net.training


@case(may_raise=TypeError)
def predict_a_list_of_tensors():
    class Sum(nn.Cell):
        def construct(self, terms):
            return terms[0] + terms[1]

    return ms.train.Model(Sum()).predict([ms.Tensor([1.0]), ms.Tensor([2.0])])


@case(may_raise=TypeError)
def predict_a_numpy_array():
    return ms.train.Model(dense()).predict(np.ones((1, 4), np.float32))
