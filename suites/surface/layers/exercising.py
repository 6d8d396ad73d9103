"""What is observed of every layer and loss: its output, its gradients, and its output in half precision."""

import mindspore as ms
import numpy as np

from networks import with_fixed_weights
from observing import outcome

# An error then comes from the call that caused it. It also takes a fifth of the time on a busy machine,
# where the threads that pass operators along spin while they wait for each other.
ms.set_context(pynative_synchronize=True)


def numbers(*shape, seed=0, low=-2.0, high=2.0):
    return np.random.RandomState(seed).uniform(low, high, shape).astype(np.float32)


def floats(*shape, **options):
    return ms.Tensor(numbers(*shape, **options))


def ints(values, dtype=np.int32):
    return ms.Tensor(np.array(values, dtype))


def parameters(layer):
    return [(each.name, each.shape, str(each.dtype), each.requires_grad) for each in layer.get_parameters()]


def gradients(layer, inputs, output, of=(0,)):
    """Each element of the output counts by another factor, as the plain sum of a softmax has no gradient."""
    has_several = isinstance(output, tuple)
    factors = floats(*(output[0] if has_several else output).shape, seed=9, low=0.5)

    def weighted(*given):
        result = layer(*given)
        return (result[0] if has_several else result) * factors

    return ms.grad(weighted, of, layer.trainable_params() or None)(*inputs)


def halved(value):
    is_float = isinstance(value, ms.Tensor) and value.dtype == ms.float32
    return ms.Tensor(value.asnumpy().astype(np.float16)) if is_float else value


def in_half_precision(layer, *inputs):
    return with_fixed_weights(layer).to_float(ms.float16)(*map(halved, inputs))


def exercise(layer, *inputs, of=(0,)):
    """`of` holds the positions of the inputs that have a gradient."""
    with_fixed_weights(layer)
    before = inputs[0].asnumpy().copy()
    output = layer(*inputs)
    return {
        "parameters": parameters(layer),
        "output": output,
        "gradients": gradients(layer, inputs, output, of),
        "input is kept": np.array_equal(before, inputs[0].asnumpy(), equal_nan=True),
    }


def exercise_each(layers, *inputs, of=(0,)):
    return {name: exercise(layer, *inputs, of=of) for name, layer in layers.items()}


def exercise_all(layers, *inputs, of=(0,)):
    """Exercise each of the named layers, and then run the first in half precision."""
    seen, first = exercise_each(layers, *inputs, of=of), next(iter(layers.values()))
    return {**seen, "half": outcome(lambda: in_half_precision(first, *inputs))}
