"""Steps of an optimizer on gradients from NumPy, with no network round it."""

import mindspore as ms
import numpy as np

SHAPES = {"weight": (2, 3), "bias": (3,)}


def parameters(dtype=np.float32, shapes=SHAPES):
    generator = np.random.RandomState(0)
    return [
        ms.Parameter(ms.Tensor(generator.uniform(-1, 1, shape).astype(dtype)), name)
        for name, shape in shapes.items()
    ]


def one_weight(dtype=np.float32):
    """Compiling an optimizer takes time for each of its parameters."""
    return parameters(dtype)[:1]


def gradients_for(weights, generator):
    """Of either sign, and far enough from zero to be well conditioned."""
    arrays = (
        generator.uniform(0.25, 1, each.shape) * generator.choice([-1, 1], each.shape) for each in weights
    )
    return [array.astype(each.asnumpy().dtype) for array, each in zip(arrays, weights)]


def stepped(optimizer, steps=3):
    generator, is_intact = np.random.RandomState(1), True
    for _ in range(steps):
        arrays = gradients_for(optimizer.parameters, generator)
        gradients = tuple(ms.Tensor(array.copy()) for array in arrays)
        optimizer(gradients)
        is_intact &= all(np.array_equal(each.asnumpy(), array) for each, array in zip(gradients, arrays))
    return {"state": state_of(optimizer), "gradients are intact": is_intact}


def state_of(optimizer):
    state = {
        each.name: each.asnumpy().copy() for each in (*optimizer.parameters, *optimizer.get_parameters())
    }
    if not getattr(optimizer, "dynamic_lr", False):
        state.pop("global_step", None)  # model/updates.py has the change in how it counts
    return state
