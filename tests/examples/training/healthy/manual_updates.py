"""Ridge regression by ms.grad and hand-made updates, with no Cell, optimizer or dataset."""

import mindspore as ms
import numpy as np
from mindspore import ops

np.random.seed(11)
x = np.random.randn(40, 5)
y = x @ np.arange(5.0)[:, None] + 0.1 * np.random.randn(40, 1)
x, y = ms.Tensor(x, ms.float32), ms.Tensor(y, ms.float32)
w = ms.Parameter(ms.Tensor(np.zeros((5, 1)), ms.float32), name="w")
b = ms.Parameter(ms.Tensor([0.0], ms.float32), name="b")


def objective(x, y):
    return ((ops.matmul(x, w) + b - y) ** 2).mean() + 0.01 * (w * w).sum()


gradient = ms.grad(objective, grad_position=None, weights=[w, b])
for step in range(30):
    for parameter, slope in zip([w, b], gradient(x, y)):
        ops.assign_sub(parameter, 0.05 * slope)
    if step % 10 == 9:
        print(step + 1, objective(x, y))
