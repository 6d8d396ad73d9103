"""Three folds, each with a new head and another optimizer over one frozen backbone."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

rng = np.random.RandomState(8)
x = rng.randn(72, 6).astype("f")
y = (x[:, 0] + x[:, 1] > 0).astype("i")
backbone = nn.Dense(6, 10, ms.Tensor(rng.randn(10, 6).astype("f") / 2), "zeros", activation="relu")
for parameter in backbone.get_parameters():
    parameter.requires_grad = False


class Probe(nn.Cell):
    def __init__(self):
        super().__init__()
        self.backbone = backbone
        self.head = nn.Dense(10, 2, "zeros", "zeros")

    def construct(self, x):
        return self.head(self.backbone(x))


def subset(mask):
    return ds.NumpySlicesDataset((x[mask], y[mask]), ["x", "y"], shuffle=False).batch(12)


scores = []
for fold, optimizer in enumerate([nn.Adagrad, nn.Adadelta, nn.AdaMax]):
    held_out = np.arange(len(x)) % 3 == fold
    net = Probe()
    loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    model = ms.train.Model(
        net, loss, optimizer(net.trainable_params(), learning_rate=0.1), {"accuracy", "loss"}
    )
    model.train(2, subset(~held_out))
    scores.append(model.eval(subset(held_out)))
    print(fold, scores[-1]["loss"])
print("mean accuracy", np.mean([score["accuracy"] for score in scores]))
