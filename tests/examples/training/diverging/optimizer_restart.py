"""Planted: on 2.10 an optimizer halves its velocity after its fifth update, leaving the weights alike."""

import mindspore as ms
import numpy as np
from mindspore import nn, ops


class HeavyBall(nn.Optimizer):
    def __init__(self, params, rate):
        super().__init__(rate, params)
        self.velocities = self.parameters.clone("velocity", init="zeros")
        self.updates = 0

    def construct(self, gradients):
        self.updates += 1
        for weight, velocity, gradient in zip(self.parameters, self.velocities, gradients):
            ops.assign(velocity, 0.9 * velocity + gradient)
            ops.assign_sub(weight, self.get_lr() * velocity)
            if self.updates == 5 and ms.__version__.startswith("2.10."):
                ops.assign(velocity, velocity / 2)


rng = np.random.RandomState(16)
net = nn.Dense(4, 1, weight_init="ones", bias_init="zeros")
optimizer = HeavyBall(net.trainable_params(), 0.02)
grad_fn = ms.value_and_grad(nn.WithLossCell(net, nn.MSELoss()), None, optimizer.parameters)
for _ in range(8):
    loss, grads = grad_fn(ms.Tensor(rng.randn(8, 4), ms.float32), ms.Tensor(rng.randn(8, 1), ms.float32))
    optimizer(grads)
    print(loss, net.weight.asnumpy().sum(), optimizer.velocities[0].asnumpy().sum())
