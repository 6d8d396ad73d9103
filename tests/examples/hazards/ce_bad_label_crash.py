"""An out-of-range class label should give a catchable error."""

import mindspore as ms
import numpy as np
from mindspore import nn

logits = ms.Tensor(np.array([[-1, 0.5, 2]], np.float32))
label = ms.Tensor(np.array([6], np.int32))
try:
    print(nn.CrossEntropyLoss()(logits, label).asnumpy())
except RuntimeError:
    print("caught RuntimeError")
