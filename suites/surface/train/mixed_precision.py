"""Which parts of a network run in half precision at each level."""

import mindspore as ms
import numpy as np
from mindspore import amp, nn

from mscompat import case
from networks import dense, weights
from observing import outcome

# Half precision holds the first term of each input and loses the second, so each cast shows. With
# these weights the sums are exact, whatever the order in which a CPU adds them.
INPUTS = np.array([[1 + 2**-13, 2 + 2**-12], [-4 - 2**-11, 0.5 + 2**-14]], np.float32)


def exact_dense():
    return nn.Dense(2, 2, ms.Tensor([[1.0, 0.5], [-2.0, 0.25]]), "zeros")


class Mixed(nn.Cell):
    def __init__(self):
        super().__init__()
        self.dense = exact_dense()
        self.norm = nn.BatchNorm1d(2, eps=0.75, moving_var_init=0.25)
        self.relu = nn.ReLU()
        self.sequence = nn.SequentialCell(exact_dense())

    def construct(self, x):
        product = self.dense(x)
        normalised = self.norm(x)
        rectified = self.relu(x)
        nested = self.sequence(x)
        return product, normalised, rectified, nested


def outputs_of(net):
    outputs = net(ms.Tensor(INPUTS))
    return {
        "outputs": dict(zip(("dense", "norm", "relu", "sequence"), outputs)),
        "parameters": {each.name: each.dtype for each in net.get_parameters()},
    }


@case(each={"O1": "O1", "O2": "O2", "O3": "O3"})
def level(name):
    return outputs_of(amp.auto_mixed_precision(Mixed(), name))


LISTS = {
    "white_list": lambda: {"white_list": [nn.Dense]},
    "black_list": lambda: {"black_list": [*amp.get_black_list(), nn.ReLU]},
}


@case(each=LISTS)
def custom(lists):
    return outputs_of(amp.custom_mixed_precision(Mixed(), **lists()))


@case(may_raise=ValueError)
def automatic_level_of_each_operator():
    class Operators(nn.Cell):
        def construct(self, x):
            names = ("exp", "log", "log2", "log10", "sqrt", "softmax")
            return {name: getattr(ms.ops, name)(x).dtype for name in names}

    return amp.auto_mixed_precision(Operators(), "auto")(ms.Tensor([1, 2], ms.float16))


@case
def default_lists():
    amp.get_white_list().clear()
    return [[each.__name__ for each in listed] for listed in (amp.get_white_list(), amp.get_black_list())]


@case
def refusals():
    net = dense()
    optimizer = nn.SGD(net.trainable_params())
    actions = {
        "unknown level": lambda: amp.auto_mixed_precision(net, "O4"),
        "function": lambda: amp.auto_mixed_precision(abs, "O2"),
        "no list": lambda: amp.custom_mixed_precision(net),
        "both lists": lambda: amp.custom_mixed_precision(net, white_list=[], black_list=[]),
        "instance in a list": lambda: amp.custom_mixed_precision(net, white_list=[net]),
        "dynamic scale": lambda: amp.build_train_network(net, optimizer, nn.MSELoss(), "O2"),
        "unknown option": lambda: amp.build_train_network(net, optimizer, nn.MSELoss(), scale=2),
    }
    return {name: outcome(lambda action=action: bool(action())) for name, action in actions.items()}


@case
def one_training_step():
    net = exact_dense()
    optimizer = nn.SGD(net.trainable_params(), 0.125)
    step = amp.build_train_network(net, optimizer, nn.MSELoss(), "O2", loss_scale_manager=None)
    loss = step(ms.Tensor(INPUTS), ms.Tensor([[1.0, -1.0], [-2.0, 8.0]]))
    return {"loss": loss, "weights": weights(net)}
