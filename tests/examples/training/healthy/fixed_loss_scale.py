"""Model.train in graph mode with a fixed loss scale, a decaying rate and regression metrics."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn
from mindspore.train import MAE, MSE, LossMonitor, Model

ms.set_context(mode=ms.GRAPH_MODE, device_target="CPU")
SCALE = 1024.0


class Houses:
    def __init__(self, count, seed):
        self.rooms = np.random.RandomState(seed).rand(count, 5).astype(np.float32)

    def __len__(self):
        return len(self.rooms)

    def __getitem__(self, index):
        return self.rooms[index], self.rooms[index].sum(keepdims=True)


def load(count, seed):
    return ds.GeneratorDataset(Houses(count, seed), ["rooms", "price"], shuffle=False).batch(10)


net = nn.Dense(5, 1, weight_init=0.1, bias_init="zeros")
rate = nn.ExponentialDecayLR(0.05, decay_rate=0.5, decay_steps=10)
optimizer = nn.Momentum(net.trainable_params(), rate, 0.9, loss_scale=SCALE)
manager = ms.amp.FixedLossScaleManager(SCALE, drop_overflow_update=False)
model = Model(net, nn.MSELoss(), optimizer, metrics={"mae": MAE(), "mse": MSE()}, loss_scale_manager=manager)
model.train(3, load(50, 1), callbacks=LossMonitor(5), dataset_sink_mode=False)
print(model.eval(load(20, 2), dataset_sink_mode=False))
