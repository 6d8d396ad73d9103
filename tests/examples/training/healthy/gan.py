"""A GAN with two optimizers that learns a shifted Gaussian, fed from NumPy."""

import mindspore as ms
import numpy as np
from mindspore import nn, ops

rng = np.random.RandomState(42)


def mlp(name, inputs, outputs):
    net = nn.SequentialCell(nn.Dense(inputs, 12), nn.LeakyReLU(0.2), nn.Dense(12, outputs))
    net.update_parameters_name(name)
    for weight in net.trainable_params():
        weight.set_data(ms.Tensor(0.3 * rng.randn(*weight.shape), ms.float32))
    return net


generator, critic = mlp("generator.", 3, 2), mlp("critic.", 2, 1)
g_optimizer = nn.Adam(generator.trainable_params(), 0.01, beta1=0.5)
d_optimizer = nn.Adam(critic.trainable_params(), 0.02, beta1=0.5)
bce = nn.BCEWithLogitsLoss()
real, fake = ops.ones((16, 1), ms.float32), ops.zeros((16, 1), ms.float32)


def g_forward(noise):
    samples = generator(noise)
    return bce(critic(samples), real), samples


def d_forward(samples, generated):
    return (bce(critic(samples), real) + bce(critic(generated), fake)) / 2


g_grad = ms.value_and_grad(g_forward, None, g_optimizer.parameters, has_aux=True)
d_grad = ms.value_and_grad(d_forward, None, d_optimizer.parameters)
for step in range(15):
    (g_loss, generated), grads = g_grad(ms.Tensor(rng.randn(16, 3), ms.float32))
    g_optimizer(grads)
    d_loss, grads = d_grad(ms.Tensor(rng.randn(16, 2) + 2, ms.float32), generated)
    d_optimizer(grads)
    if step % 5 == 4:
        print(f"step {step}: generator {g_loss}, critic {d_loss}")
