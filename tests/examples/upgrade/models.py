"""Prints what two of mindcv's models make of one image."""

import mindspore as ms
import numpy as np
from mindcv.models import create_model

images = ms.Tensor(np.random.RandomState(0).rand(1, 3, 64, 64), ms.float32)
for name in ("resnet18", "rexnet_09"):
    ms.set_seed(1)
    print(name, create_model(name, num_classes=3).set_train(False)(images).asnumpy().tolist())
