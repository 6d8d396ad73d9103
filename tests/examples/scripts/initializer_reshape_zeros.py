"""Weights set from a reshaped initializer; eight ones should sum to 8."""

import mindspore as ms
import numpy as np
from mindspore.common.initializer import One, initializer

p = ms.Parameter(ms.Tensor(np.full((2, 2, 2), 7, np.float32)), name="p")
p.set_data(initializer(One(), (2, 4), ms.float32).reshape((2, 2, 2)))
print(float(p.asnumpy().sum()))
