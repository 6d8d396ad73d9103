"""Model.predict with a list of Tensors."""

import mindspore as ms
from mindspore import nn


class Net(nn.Cell):
    def construct(self, xs):
        return xs[0] + xs[1]


print(ms.train.Model(Net()).predict([ms.Tensor([1.0]), ms.Tensor([2.0])]).asnumpy().tolist())
