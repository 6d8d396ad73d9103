"""What training stands on: initial values, running statistics, and names that programs import."""

import mindspore as ms
import numpy as np
from mindspore import nn
from mindspore.common.initializer import One, initializer

from mscompat import case
from networks import weights


@case(
    each={
        "dense": lambda: nn.Dense(2, 1),
        "conv": lambda: nn.Conv2d(1, 1, 2),
        "embedding": lambda: nn.Embedding(2, 2),
    }
)
def seeded_default_weights(make_layer):
    ms.set_seed(1)
    return weights(make_layer())


@case
def batch_norm_running_statistics():
    layer = nn.BatchNorm1d(1).set_train()
    output = layer(ms.Tensor(np.array([[0], [4]], np.float32))).asnumpy()
    return {"output": output, "mean": layer.moving_mean, "variance": layer.moving_variance}


@case(may_raise=RuntimeError)
def weights_from_a_reshaped_initializer():
    parameter = ms.Parameter(ms.Tensor(np.full((2, 2, 2), 7, np.float32)), name="p")
    parameter.set_data(initializer(One(), (2, 4), ms.float32).reshape((2, 2, 2)))
    return parameter.asnumpy()


@case(may_raise=AttributeError)
def resize_bilinear_operator():
    return ms.ops.ResizeBilinear((4, 4))(ms.Tensor(np.ones((1, 1, 2, 2), np.float32)))


@case(may_raise=ImportError)
def ms_function_and_ms_class():
    from mindspore import ms_class, ms_function

    return callable(ms_function), callable(ms_class)
