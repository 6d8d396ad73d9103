"""Small networks and their data. Weights come from NumPy, so that they are the same on every release."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn


def with_fixed_weights(net, seed=0):
    generator = np.random.RandomState(seed)
    for parameter in net.trainable_params():
        parameter.set_data(ms.Tensor(generator.uniform(-0.5, 0.5, parameter.shape).astype(np.float32)))
    return net


def dense(outputs=2):
    return with_fixed_weights(nn.Dense(4, outputs))


def regression_data(batches=3):
    generator = np.random.RandomState(1)
    x, y = (generator.randn(batches * 4, width).astype(np.float32) for width in (4, 2))
    return ds.NumpySlicesDataset((x, y), ["x", "y"], shuffle=False).batch(4)


def classification_data(batches=3):
    generator = np.random.RandomState(2)
    x, y = generator.randn(batches * 4, 4).astype(np.float32), generator.randint(0, 3, batches * 4)
    return ds.NumpySlicesDataset((x, y.astype(np.int32)), ["x", "y"], shuffle=False).batch(4)


def regression_model(net, **options):
    return ms.train.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.1), **options)


def weights(net):
    return {name: parameter.asnumpy().copy() for name, parameter in net.parameters_and_names()}


class Losses(ms.train.Callback):
    def __init__(self):
        super().__init__()
        self.values = []

    def on_train_step_end(self, run_context):
        self.values.append(float(run_context.original_args().net_outputs.asnumpy()))
