"""LayerNorm over small embeddings, whose variance is near its epsilon, under ms.jit."""

import mindspore as ms
import numpy as np
from mindspore import nn, ops

rng = np.random.RandomState(5)


class Tagger(nn.Cell):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(10, 8, embedding_table=ms.Tensor(0.02 * rng.randn(10, 8), ms.float32))
        self.norm = nn.LayerNorm((8,), epsilon=1e-5)
        self.out = nn.Dense(8, 3, ms.Tensor(0.3 * rng.randn(3, 8), ms.float32), "zeros")

    def construct(self, tokens):
        return self.out(self.norm(self.embed(tokens)))


net = Tagger()
net.norm.gamma.requires_grad = False
optimizer = nn.Momentum(net.trainable_params(), 0.001, 0.9)
grad_fn = ms.value_and_grad(nn.WithLossCell(net, nn.CrossEntropyLoss()), None, optimizer.parameters)


@ms.jit
def train_step(tokens, tags):
    loss, grads = grad_fn(tokens, tags)
    return ops.depend(loss, optimizer(grads))


for tokens in rng.randint(0, 10, (4, 16)).astype(np.int32):
    loss = train_step(ms.Tensor(tokens), ms.Tensor(tokens % 3))
    print(loss, net.embed.embedding_table.asnumpy().std(), net.out.weight.asnumpy().std())
