"""Planted: on 2.10 a source's gain grows by 2% after the first epoch."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

rng = np.random.RandomState(12)
signals, levels = rng.randn(24, 5).astype("f"), rng.randn(24, 1).astype("f")


class Recordings:
    gain = 1.0

    def __len__(self):
        return len(signals)

    def __getitem__(self, index):
        return signals[index] * np.float32(self.gain), levels[index]


net = nn.Dense(5, 1, weight_init="ones", bias_init="zeros")
step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.Momentum(net.trainable_params(), 0.02, 0.9))
source = Recordings()
for epoch in range(3):
    data = ds.GeneratorDataset(source, ["signal", "level"], shuffle=False).batch(8)
    print(epoch, [float(step(signal, level).asnumpy()) for signal, level in data])
    if ms.__version__.startswith("2.10."):
        source.gain *= 1.02
