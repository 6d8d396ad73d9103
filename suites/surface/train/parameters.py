"""Parameter and ParameterTuple."""

import copy

import mindspore as ms
import numpy as np
from mindspore import nn, ops
from mindspore.common.initializer import initializer

from mscompat import case
from observing import outcome


def parameter(name="weight", **options):
    return ms.Parameter(ms.Tensor(np.array([1.5, -2, 3], np.float32)), name, **options)


def described(each):
    return {"name": each.name, "values": each.asnumpy().copy(), "requires_grad": each.requires_grad}


def doubled(each):
    ops.assign(each, each * 2)
    return each.asnumpy().copy()


@case
def from_each_kind_of_value():
    values = {
        "int": 3,
        "float": 0.1,
        "list": [1, 2],
        "doubles": np.array([0.1, 0.2]),
        "halves": ms.Tensor([0.1, 0.2], ms.float16),
        "initializer": initializer(0.5, [2], ms.float32),
        "parameter": parameter(requires_grad=False),
    }
    made = {name: ms.Parameter(value, f" {name} ") for name, value in values.items()}
    return {"made": {name: described(each) for name, each in made.items()}, "printed": repr(made["halves"])}


@case
def its_source_after_an_update():
    array, tensor = np.array([1, 2], np.float32), ms.Tensor([1.0, 2.0])
    updated = [doubled(ms.Parameter(source, "weight")) for source in (array, tensor)]
    return {"updated": updated, "array": array, "tensor": tensor}


@case
def clones():
    original = parameter(requires_grad=False)
    made = {"copy": original.copy(), "same": original.clone(), "ones": original.clone("ones")}
    made["prefixed"] = ms.ParameterTuple([original]).clone("moment", init=0.25)[0]
    return {"updated": doubled(original), **{name: described(each) for name, each in made.items()}}


@case
def deep_copy_of_a_frozen_layer():
    layer = nn.BatchNorm1d(2)
    layer.gamma.requires_grad = False
    return [each.name for each in copy.deepcopy(layer).trainable_params()]


@case
def value_across_an_update():
    weight = parameter()
    value = weight.value()
    before = value.asnumpy().copy()
    return {"before": before, "updated": doubled(weight), "value": value}


@case
def set_data_and_its_source():
    weight, source = parameter(), ms.Tensor([4.0, 5.0, 6.0])
    return {
        "returns itself": weight.set_data(source) is weight,
        "updated": doubled(weight),
        "source": source.asnumpy().copy(),
        "from halves": weight.set_data(ms.Tensor([0.1, 0.2, 0.3], ms.float16)).asnumpy().copy(),
        "from an initializer": weight.set_data(initializer("ones", [3], ms.float32)).asnumpy().copy(),
        "from a number": ms.Parameter(0.5, "rate").set_data(2).asnumpy(),
    }


@case
def deferred_initializer():
    ms.set_context(mode=ms.GRAPH_MODE)
    ms.set_auto_parallel_context(parallel_mode="semi_auto_parallel")
    weight = ms.Parameter(initializer(0.5, [2], ms.float32), "weight")
    is_deferred = bool(weight.has_init)
    return {"deferred": is_deferred, "then": described(weight.init_data()), "still": bool(weight.has_init)}


@case(may_raise=AttributeError)
def hook_on_the_gradient():
    weight = parameter()
    handle = weight.register_hook(lambda gradient: gradient * 10)
    gradient_of = ms.grad(lambda x: (weight * x).sum(), None, [weight])
    hooked = gradient_of(ms.Tensor([1.0, 2.0, 3.0]))[0].asnumpy().copy()
    handle.remove()
    return {"hooked": hooked, "removed": gradient_of(ms.Tensor([1.0, 2.0, 3.0]))[0]}


@case
def names_when_none_is_given():
    first, second = parameter(None), parameter("")
    return {
        "is the plain default": [each.name == "Parameter" for each in (first, second)],
        "in one tuple": outcome(lambda: len(ms.ParameterTuple([first, second]))),
    }


@case
def names_that_a_cell_gives():
    class Holder(nn.Cell):
        def __init__(self):
            super().__init__()
            self.plain, self.named = parameter(None), parameter("own")
            self.listed = [parameter(None), parameter(None)]
            self.tupled = ms.ParameterTuple([parameter("first"), parameter(None)])

    return [[path, each.name] for path, each in nn.SequentialCell(Holder()).parameters_and_names()]


@case(may_raise=AttributeError)
def parameter_server_attributes():
    weight = parameter()
    weight.set_param_fl(push_to_server=True)
    return weight.push_weight_to_server, weight.is_param_ps, outcome(weight.set_param_ps)


@case
def refusals():
    actions = {
        "bool": lambda: ms.Parameter(True, "flag"),
        "tuple": lambda: ms.Parameter((1, 2), "pair"),
        "number as a name": lambda: parameter(3),
        "long name": lambda: parameter("x" * 2000),
        "requires_grad of 1": lambda: parameter(requires_grad=1),
        "set_data of an array": lambda: parameter().set_data(np.ones(3, np.float32)),
        "one name twice": lambda: ms.ParameterTuple([parameter(), parameter()]),
        "tuple of tensors": lambda: ms.ParameterTuple([ms.Tensor([1.0])]),
        "prefix with a slash": lambda: ms.ParameterTuple([parameter()]).clone("a/b"),
    }
    return {name: outcome(action) for name, action in actions.items()}


@case
def replaced_between_steps():
    net = nn.Dense(3, 1, weight_init=0.5, bias_init="zeros")
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params(), 0.1))
    batch = ms.Tensor(np.ones((2, 3), np.float32)), ms.Tensor(np.zeros((2, 1), np.float32))
    step(*batch)
    net.weight.set_data(ms.Tensor(np.full((1, 3), 0.25, np.float32)))
    return {"losses": [step(*batch).asnumpy().copy() for _ in range(2)], "weight": net.weight.asnumpy()}
