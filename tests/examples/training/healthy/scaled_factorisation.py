"""Matrix factorisation with two embeddings and a StaticLossScaler, in a loop over a dict iterator."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn, ops

ds.config.set_seed(19)
rng = np.random.RandomState(19)
users, items = rng.randint(0, 10, (2, 60)).astype(np.int32)
ratings = (1 + (users + items) % 5).astype(np.float32)
data = ds.NumpySlicesDataset({"user": users, "item": items, "rating": ratings}, shuffle=True).batch(20)


class Factors(nn.Cell):
    def __init__(self):
        super().__init__()
        self.users = nn.Embedding(12, 4, embedding_table=ms.Tensor(rng.rand(12, 4), ms.float32))
        self.items = nn.Embedding(12, 4, embedding_table=ms.Tensor(rng.rand(12, 4), ms.float32))

    def construct(self, user, item):
        return (self.users(user) * self.items(item)).sum(axis=1)


net, scaler = Factors(), ms.amp.StaticLossScaler(256.0)
optimizer = nn.Rprop(net.trainable_params(), learning_rate=0.05)


def forward(user, item, rating):
    return scaler.scale(ops.mse_loss(net(user, item), rating))


for epoch in range(4):
    for row in data.create_dict_iterator(num_epochs=1):
        loss, grads = ms.value_and_grad(forward, None, net.trainable_params())(
            row["user"], row["item"], row["rating"]
        )
        optimizer(scaler.unscale(grads))
    print(epoch, scaler.unscale(loss))
