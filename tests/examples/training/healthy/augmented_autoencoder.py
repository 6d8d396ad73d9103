"""A denoising Conv autoencoder whose noise and flips come from seeded NumPy in a Python source."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn, ops

rng = np.random.RandomState(37)
clean = (rng.rand(24, 1, 8, 8) > 0.6).astype(np.float32)


class Noisy:
    def __len__(self):
        return len(clean)

    def __getitem__(self, index):
        draws = np.random.RandomState(index)
        image = clean[index, :, :, :: draws.choice([-1, 1])].copy()
        return image + draws.normal(0, 0.2, image.shape).astype(np.float32), image, f"scan_{index:03}.png"


net = nn.SequentialCell(
    nn.Conv2d(1, 4, 3, stride=2), nn.ELU(), nn.Conv2dTranspose(4, 1, 3, stride=2), nn.Sigmoid()
)
for kernel in net.trainable_params():
    kernel.set_data(ms.Tensor(rng.normal(0, 0.3, kernel.shape), ms.float32))
optimizer = nn.ProximalAdagrad(net.trainable_params(), learning_rate=0.5)
objective = nn.WithLossCell(net, nn.MSELoss())
gradients = ops.GradOperation(get_by_list=True)(objective, optimizer.parameters)
data = ds.GeneratorDataset(Noisy(), ["noisy", "clean", "file"], shuffle=False).batch(6)
for epoch in range(3):
    for noisy, target, _file in data:
        optimizer(gradients(noisy, target))
    print(epoch, objective(noisy, target))
