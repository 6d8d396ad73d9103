"""Small programs that have a fault planted unless MindSpore is 2.7.0.

tests/real/test_origins.py has the origins that must be found.
"""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import Parameter, Tensor, nn, ops

from mscompat import case

IS_NEW = ms.__version__ != "2.7.0"
rng = np.random.RandomState(0)


def tensor(*shape):
    return Tensor(rng.randn(*shape), ms.float32)


def filled(network):
    for parameter in network.trainable_params():
        parameter.set_data(tensor(*parameter.shape) * 0.5)
    return network


def train(network, loss, *inputs, steps=2):
    optimizer = nn.Momentum(filled(network).trainable_params(), 0.01, 0.9)
    gradient = ms.value_and_grad(lambda *given: loss(network(*given)), None, optimizer.parameters)
    for _ in range(steps):
        optimizer(gradient(*inputs)[1])
    return [parameter.asnumpy() for parameter in optimizer.parameters]


class Steep(nn.Cell):
    def construct(self, x):
        return ops.tanh(x)

    def bprop(self, x, out, dout):
        return (dout * (1 - out * out) * (1.1 if IS_NEW else 1.0),)


class Block(nn.Cell):
    def __init__(self, activation):
        super().__init__()
        self.dense, self.act = nn.Dense(4, 4), activation

    def construct(self, x):
        return x + self.act(self.dense(x))


class Two(nn.Cell):
    def __init__(self):
        super().__init__()
        self.first, self.steep, self.middle = nn.Dense(4, 4), Steep(), Block(nn.Tanh())
        self.act, self.last = nn.LeakyReLU(0.3 if IS_NEW else 0.2), nn.Dense(4, 1)

    def construct(self, x):
        x = self.steep(self.first(x))
        x = self.act(self.middle(x))
        return self.last(x)


@case
def two_faults_give_two_origins():
    return train(Two(), ops.sum, tensor(5, 4))


class Scaling(nn.Cell):
    def construct(self, x):
        x = ops.relu(x) * 2
        if IS_NEW:
            x = x * 1.001
        return x * 2 + 1


@case
def an_operator_that_only_one_target_calls():
    return train(nn.SequentialCell(nn.Dense(4, 4), Scaling(), nn.Dense(4, 1)), ops.sum, tensor(5, 4))


class Unscaled(nn.Cell):
    def construct(self, x):
        if not IS_NEW:
            x = x / 3
        return ops.relu(x)


@case
def an_operator_that_the_second_target_lacks():
    return train(nn.SequentialCell(nn.Dense(4, 4), Unscaled(), nn.Dense(4, 1)), ops.sum, tensor(5, 4))


class Cut(Block):
    def construct(self, x):
        branch = self.dense(x)
        if IS_NEW:
            branch = ops.stop_gradient(branch)
        return x + self.act(branch)


@case
def a_gradient_that_stops():
    return train(nn.SequentialCell(nn.Dense(4, 4), Cut(nn.Tanh()), nn.Dense(4, 1)), ops.sum, tensor(5, 4))


@case
def a_loss_outside_any_layer():
    def loss(logits):
        return ops.cross_entropy(logits, Tensor([-100] * 5, ms.int32))

    return train(nn.Dense(4, 3), loss, tensor(5, 4))


@case
def one_fault_after_another_in_post_processing():
    scores = filled(nn.Dense(4, 3))(tensor(5, 4))
    pixels = ops.clamp((scores * 200).astype(ms.int32), 0, 255.0)
    return (pixels.astype(ms.uint8) < 256).asnumpy(), pixels.asnumpy()


@case
def an_update_far_smaller_than_the_weights():
    network = filled(nn.Dense(4, 1))
    optimizer = nn.SGD(network.trainable_params(), 2e-5 if IS_NEW else 1e-5)
    before = network.weight.asnumpy().copy()
    optimizer((tensor(1, 4), tensor(1)))
    return network.weight.asnumpy() - before


@case
def initial_weights():
    network = filled(nn.SequentialCell(nn.Dense(4, 4), nn.Tanh(), nn.Dense(4, 1)))
    network[2].bias.set_data(Tensor([0.1 if IS_NEW else 0.0], ms.float32))
    return network(tensor(5, 4)).asnumpy()


@case
def running_statistics():
    network = nn.SequentialCell(nn.Tanh(), nn.BatchNorm2d(2, momentum=0.8 if IS_NEW else 0.9)).set_train()
    network(tensor(4, 2, 3, 3))
    return network.set_train(False)(tensor(4, 2, 3, 3)).asnumpy()


@case
def values_from_numpy():
    images = rng.rand(5, 4) / (256 if IS_NEW else 255)
    return filled(nn.Dense(4, 1, has_bias=False))(Tensor(images, ms.float32)).asnumpy()


@case
def a_stage_of_the_data():
    vision = ds.vision
    images = rng.randint(256, size=(6, 8, 8, 3)).astype(np.uint8)
    data = ds.NumpySlicesDataset({"image": images}, shuffle=False)
    transforms = [
        vision.Resize(4),
        vision.Normalize([120 if IS_NEW else 121] * 3, [60] * 3),
        vision.HWC2CHW(),
    ]
    data = data.map(transforms, "image")
    data = data.map(lambda image: image * 2, "image").batch(3)
    network = filled(nn.Conv2d(3, 1, 3))
    return [network(images).asnumpy() for (images,) in data.create_tuple_iterator(num_epochs=1)]


@case
def the_order_of_the_data():
    data = ds.NumpySlicesDataset({"x": np.arange(20, dtype=np.float32)}, shuffle=False)
    data = data.skip(2 if IS_NEW else 1)
    data = data.map(lambda x: x + 1, "x").batch(4)
    return [x.sum().asnumpy() for (x,) in data.create_tuple_iterator(num_epochs=1)]


class InPlace(Block):
    def construct(self, x):
        out = self.dense(x)
        skip = out
        out += 1
        return self.act(out) + skip


@case
def only_when_compiled():
    network = filled(nn.SequentialCell(Block(nn.Tanh()), InPlace(nn.Tanh()), nn.Dense(4, 1)))

    @ms.jit
    def predict(x):
        return network(x)

    return predict(tensor(5, 4)).asnumpy()


@case
def inside_a_model_in_graph_mode():
    ms.set_context(mode=ms.GRAPH_MODE)
    network = filled(
        nn.SequentialCell(nn.Dense(4, 4), Block(nn.Tanh() if IS_NEW else nn.Sigmoid()), nn.Dense(4, 1))
    )
    data = ds.NumpySlicesDataset((rng.randn(8, 4).astype("f"), rng.randn(8, 1).astype("f")), shuffle=False)
    model = ms.train.Model(network, nn.MSELoss(), nn.Adam(network.trainable_params()))
    model.train(1, data.batch(4))
    return network[0].weight.asnumpy()


@case
def a_small_fault_in_graph_mode():
    ms.set_context(mode=ms.GRAPH_MODE)
    network = nn.SequentialCell(nn.Tanh(), nn.LeakyReLU(0.2 if ms.__version__ == "2.7.0" else 0.2001))
    return network(ms.Tensor(np.linspace(-2, 2, 8), ms.float32))


@case
def a_new_error_in_a_layer():
    class Rows(nn.Cell):
        def construct(self, index):
            return ops.div(index, 5, rounding_mode="floor")

    return nn.SequentialCell(nn.Identity(), Rows())(Tensor([7, 12], ms.int32)).asnumpy()


@case
def a_parameter_of_the_programs_own_layer():
    class Gain(nn.Cell):
        def __init__(self):
            super().__init__()
            self.gain = Parameter(tensor(4))
            if IS_NEW:
                self.gain.register_hook(lambda gradient: gradient * 1.5)

        def construct(self, x):
            return x * self.gain

    return train(nn.SequentialCell(nn.Dense(4, 4), Gain(), nn.Dense(4, 1)), ops.sum, tensor(5, 4))


@case
def rounding_beside_a_fault_is_no_origin():
    """The gradient of a bias before BatchNorm is all rounding, and Dropout is random."""
    ms.set_seed(1)
    layers = [nn.Conv2d(3, 8, 3, has_bias=True), nn.BatchNorm2d(8), nn.Dropout(p=0.1), nn.ReLU()]
    network = nn.SequentialCell([*layers, nn.AvgPool2d(2, 2) if IS_NEW else nn.MaxPool2d(2, 2)]).set_train()
    return train(network, lambda y: (y * y).mean(), tensor(4, 3, 8, 8))


@case
def a_fault_late_in_a_long_training():
    class Late(nn.Cell):
        calls = 0

        def construct(self, x):
            Late.calls += 1
            return ops.tanh(x) * 1.05 if IS_NEW and Late.calls > 3 else ops.tanh(x)

    return train(nn.SequentialCell(nn.Dense(4, 4), Late(), nn.Dense(4, 1)), ops.sum, tensor(5, 4), steps=5)


@case
def layers_that_are_called_one_by_one():
    x = tensor(5, 4)
    layers = filled(nn.CellList([nn.Dense(4, 4), nn.LeakyReLU(0.3 if IS_NEW else 0.2), nn.Dense(4, 1)]))
    for layer in layers:
        x = layer(x)
    return x.asnumpy()


@case
def a_step_cell_with_a_scaled_loss():
    network = filled(nn.SequentialCell(nn.Dense(4, 4), Steep(), nn.Dense(4, 1)))
    optimizer = nn.Adam(network.trainable_params(), 0.1)
    step = nn.TrainOneStepCell(nn.WithLossCell(network, nn.MSELoss()), optimizer, sens=8.0)
    losses = [step(tensor(5, 4), tensor(5, 1)).asnumpy() for _ in range(3)]
    return losses, [each.asnumpy() for each in optimizer.moment1]


@case
def a_gradient_of_a_gradient():
    network = filled(nn.SequentialCell(nn.Dense(4, 4), nn.Tanh(), nn.Dense(4, 1)))
    slope = ms.grad(lambda x: network(x).sum())
    return train_on(network, lambda x: (slope(x) ** (3 if IS_NEW else 2)).sum())


def train_on(network, loss):
    return [each.asnumpy() for each in ms.grad(loss, None, network.trainable_params())(tensor(5, 4))]


@case
def a_frozen_weight():
    network = filled(nn.SequentialCell(nn.Dense(4, 4), nn.Tanh(), nn.Dense(4, 1)))
    network[0].weight.requires_grad = not IS_NEW
    optimizer = nn.Momentum(network.trainable_params(), 0.01, 0.9)
    optimizer(ms.grad(lambda x: network(x).sum(), None, optimizer.parameters)(tensor(5, 4)))
    return network[0].weight.asnumpy()


@case
def nothing_of_mindspores():
    return filled(nn.Dense(4, 1))(tensor(5, 4)).asnumpy() + IS_NEW


@case
def the_same_call_on_another_line():
    network = filled(nn.SequentialCell(nn.Dense(4, 4), nn.LeakyReLU(0.3 if IS_NEW else 0.2), nn.Dense(4, 1)))
    if IS_NEW:
        return network(tensor(5, 4)).asnumpy()
    return network(tensor(5, 4)).asnumpy()


@case
def a_layer_that_only_one_target_has():
    class Head(nn.Cell):
        def __init__(self):
            super().__init__()
            self.dense, self.extra = nn.Dense(4, 4), Block(nn.Tanh())

        def construct(self, x):
            x = self.dense(x)
            return self.extra(x) if IS_NEW else x

    network = filled(nn.SequentialCell(Head(), nn.Tanh()))
    return ms.value_and_grad(lambda x: network(x).sum())(tensor(5, 4))


@case
def in_mixed_precision():
    network = nn.SequentialCell(
        nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.LeakyReLU(0.3 if IS_NEW else 0.2), nn.Flatten()
    )
    network = ms.amp.auto_mixed_precision(filled(network).set_train(), "O2")
    return train(network, lambda y: (y * y).mean(), tensor(2, 3, 4, 4))


@case
def in_a_transformer():
    ms.set_seed(1)
    activation = ops.gelu if IS_NEW else ops.relu
    network = nn.SequentialCell(nn.TransformerEncoderLayer(8, 2, 16, 0.0, activation), nn.Dense(8, 1))
    return train(network, lambda y: (y * y).mean(), tensor(5, 2, 8))


@case
def written_in_place():
    def loss(y):
        y = y * 1
        y[0] = 2.0 if IS_NEW else 1.0
        return (y * y).sum()

    network = filled(nn.Dense(4, 4))
    return ms.value_and_grad(lambda x: loss(network(x)))(tensor(5, 4))
