"""GRAPH_MODE loss trajectory with explicit weights."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

ms.set_context(mode=ms.GRAPH_MODE)


class Log(ms.train.Callback):
    def on_train_step_end(self, ctx):
        print(round(float(ctx.original_args().net_outputs.asnumpy()), 4))


rng = np.random.RandomState(0)
xy = (rng.randn(16, 4).astype(np.float32), rng.randn(16, 2).astype(np.float32))
net = nn.Dense(4, 2, weight_init="ones", bias_init="zeros")
model = ms.train.Model(net, nn.MSELoss(), nn.Adam(net.trainable_params(), 0.1))
model.train(1, ds.NumpySlicesDataset(xy, ["x", "y"], shuffle=False).batch(4), callbacks=Log())
