"""Model.fit with checkpoints, early stopping and a rate that falls on a plateau."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn
from mindspore.train import (
    CheckpointConfig,
    EarlyStopping,
    LossMonitor,
    Model,
    ModelCheckpoint,
    ReduceLROnPlateau,
)

ms.set_seed(3)
rng = np.random.RandomState(3)
features = rng.randn(96, 6).astype(np.float32)
labels = (features @ rng.randn(6, 3)).argmax(1).astype(np.int32)
train = ds.NumpySlicesDataset({"x": features[:64], "y": labels[:64]}, shuffle=True).batch(16)
valid = ds.NumpySlicesDataset({"x": features[64:], "y": labels[64:]}, shuffle=False).batch(16)

net = nn.SequentialCell(nn.Dense(6, 12), nn.ReLU(), nn.Dense(12, 3))
for parameter in net.trainable_params():
    parameter.set_data(ms.Tensor(rng.normal(0, 0.3, parameter.shape), ms.float32))

loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
model = Model(net, loss, nn.Momentum(net.trainable_params(), 0.1, 0.9), metrics={"acc", "loss"})
callbacks = [
    LossMonitor(4),
    ModelCheckpoint("mlp", "checkpoints", CheckpointConfig(save_checkpoint_steps=4, keep_checkpoint_max=2)),
    ReduceLROnPlateau(monitor="loss", factor=0.5, patience=1, min_delta=0.1, verbose=True),
    EarlyStopping(monitor="loss", patience=3, min_delta=0.1, verbose=True),
]
model.fit(12, train, valid, callbacks=callbacks, dataset_sink_mode=False)
print(model.eval(valid, dataset_sink_mode=False))
