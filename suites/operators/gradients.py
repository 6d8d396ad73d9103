"""Gradients at points where an operator has none, or where one that is not finite arrives."""

import mindspore as ms
from mindspore import ops

from mscompat import case


@case
def of_a_batch_with_only_ignored_labels():
    labels = ms.Tensor([-100, -100], ms.int32)
    return ms.grad(lambda x: ops.cross_entropy(x, labels))(ms.Tensor([[1.0, 2.0], [0.5, 0.1]]))


@case(
    each={
        "method": lambda x, mask: x.masked_fill(mask, 0.0),
        "function": lambda x, mask: ops.masked_fill(x, mask, 0.0),
    }
)
def infinite_one_through_a_mask(fill):
    mask = ms.Tensor([True, False])
    return ms.grad(lambda x: (fill(x, mask) * float("inf")).sum())(ms.Tensor([1.5, -3.0]))
