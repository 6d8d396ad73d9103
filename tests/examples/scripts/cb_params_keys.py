"""Optional keys that a training callback sees."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn


class Spy(ms.train.Callback):
    def on_train_step_end(self, ctx):
        p = ctx.original_args()
        print([k for k in ("loss_scale_mananger", "is_arf", "initial_step") if k in p])


net = nn.Dense(2, 1)
xy = (np.ones((1, 2), np.float32), np.ones((1, 1), np.float32))
data = ds.NumpySlicesDataset(xy, ["x", "y"]).batch(1)
model = ms.train.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params()))
model.train(1, data, callbacks=Spy())
