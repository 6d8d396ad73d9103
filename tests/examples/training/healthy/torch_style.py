"""An LSTM forecaster with experimental.optim, a scheduler and mint. Healthy from 2.7.0."""

import mindspore as ms
import numpy as np
from mindspore import mint, nn
from mindspore.experimental import optim

ms.set_seed(31)
wave = np.sin(np.arange(70) / 3).astype(np.float32)
windows = np.lib.stride_tricks.sliding_window_view(wave, 7)[:, :, None]


class Forecaster(nn.Cell):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(1, 8, batch_first=True)
        self.out = nn.Dense(8, 1)

    def construct(self, past):
        return self.out(self.lstm(past)[0][:, -1])


net = Forecaster()
optimizer = optim.AdamW(net.trainable_params(), lr=0.05, weight_decay=0.01)
scheduler = optim.lr_scheduler.StepLR(optimizer, step_size=1, gamma=0.5)


def forward(past, future):
    return mint.mean(mint.square(net(past) - future))


grad_fn = ms.value_and_grad(forward, None, net.trainable_params())
for epoch in range(3):
    for batch in np.split(windows, 4):
        loss, grads = grad_fn(ms.Tensor(batch[:, :6].copy()), ms.Tensor(batch[:, 6].copy()))
        optimizer(grads)
    scheduler.step()
    print(epoch, loss.item(), scheduler.get_last_lr())
