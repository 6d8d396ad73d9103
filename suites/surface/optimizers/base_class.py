"""What `nn.Optimizer` does for all optimizers, and those that need more than a CPU."""

import os

import mindspore as ms
from mindspore import nn, ops
from stepping import parameters, state_of, stepped

from mscompat import case
from networks import dense
from observing import outcome


class Descent(nn.Optimizer):
    """An optimizer as users write it. It is not compiled, so each helper runs as Python."""

    def construct(self, gradients):
        gradients = self.flatten_gradients(gradients)
        gradients = self.scale_grad(self.gradients_centralization(self.decay_weight(gradients)))
        rates = self.get_lr() if self.is_group_lr else [self.get_lr()] * len(gradients)
        for weight, rate, gradient in zip(self.parameters, rates, gradients):
            ops.assign(weight, weight - rate * gradient)
        return gradients


class FallingDecay(nn.Cell):
    def construct(self, step):
        return 0.5 / (step.astype(ms.float32) + 1)


@case
def optimizer_of_ones_own():
    weight, bias = parameters()
    groups = [
        {"params": [weight], "lr": 0.5, "weight_decay": 0.25, "grad_centralization": True},
        {"params": [bias], "lr": ms.Tensor(0.1)},
        {"order_params": [bias, weight]},
    ]
    grouped = Descent(0.2, groups, weight_decay=0.1, loss_scale=4)
    named = Descent(0.2, parameters(shapes={"weight": (2,), "norm.gamma": (2,), "alphabetal": (2,)}), 0.5)
    return {
        "groups": stepped(grouped),
        "order": [each.name for each in grouped.parameters],
        "decays": grouped.get_weight_decay(),
        "rates": {each.name: each.asnumpy() for each in grouped.get_lr_parameter([weight, bias])},
        "decay by name": stepped(named),
        "rate of a stranger": outcome(lambda: named.get_lr_parameter(weight)),
    }


@case
def schedules_in_groups():
    weight, bias = parameters()
    groups = [
        {"params": [weight], "lr": nn.ExponentialDecayLR(0.1, 0.5, 2), "weight_decay": FallingDecay()},
        {"params": [bias], "lr": [0.3, 0.2, 0.1]},
    ]
    return stepped(nn.Momentum(groups, 0.1, 0.5))


@case
def resumed_from_a_checkpoint():
    first, second = (nn.Adam(parameters(), [0.1, 0.05, 0.02]) for _ in range(2))
    stepped(first, 2)
    ms.save_checkpoint(first, "adam.ckpt")
    left = ms.load_param_into_net(second, ms.load_checkpoint("adam.ckpt"))
    return {"left": left, "resumed": stepped(second, 1)}


@case(may_raise=ValueError)
def empty_order_of_parameters():
    optimizer = nn.SGD([{"params": parameters()}, {"order_params": []}])
    return [each.name for each in optimizer.parameters]


@case
def refusals_of_groups_and_rates():
    weight, bias = parameters()
    arguments = {
        "unknown key": ([{"params": [weight], "rate": 0.1}], 0.1),
        "in two groups": ([{"params": [weight]}, {"params": [weight]}], 0.1),
        "schedules of two lengths": ([{"params": [weight], "lr": [0.1] * 3}, {"params": [bias]}], [0.1] * 2),
        "tensors": ([ms.Tensor([1.0])], 0.1),
        "negative rate": ([weight], -0.1),
        "rates in a matrix": ([weight], ms.Tensor([[0.1, 0.2]])),
        "no rate": ([weight], None),
    }
    return {name: outcome(lambda each=each: bool(nn.SGD(*each))) for name, each in arguments.items()}


def second_order(net):
    return nn.thor(net, ms.Tensor([0.1] * 4), ms.Tensor([0.03] * 4), 0.9, batch_size=4, frequency=2)


@case
def thor_converts_the_network():
    net = nn.SequentialCell(dense(16))
    optimizer = second_order(net)
    plain = ms.train.Model(net)
    model = ms.train.ConvertModelUtils.convert_to_thor_model(plain, net, nn.MSELoss(), optimizer)
    return {
        "classes": [type(each).__name__ for each in (net[0], optimizer, model)],
        "state": {name: value.shape for name, value in state_of(optimizer).items()},
        "bias": net[0].bias.asnumpy(),
        "other optimizers": ms.train.ConvertModelUtils.convert_to_thor_model(plain, net) is plain,
    }


@case(may_raise=(AttributeError, ValueError))
def fault_tolerance_wrapper_refused_without_ascend():
    os.environ["MS_ENABLE_TFT"] = "{TTP:1}"
    return state_of(nn.OptTFTWrapper(nn.SGD(parameters())))


@case(may_raise=AttributeError)
def broadcast_refused_without_a_parallel_optimizer():
    return nn.AdamWeightDecay(parameters()).broadcast_params(True)


ADASUM = {
    "AdaSumByDeltaWeightWrapCell": lambda optimizer: nn.AdaSumByDeltaWeightWrapCell(optimizer),
    "AdaSumByGradWrapCell": lambda optimizer: nn.AdaSumByGradWrapCell(optimizer),
}


@case(each=ADASUM)
def adasum_plan(wrap):
    """Which way one rank of 32 sends in each round. The exchange itself needs the cluster."""
    optimizer = nn.SGD(parameters())
    alone = outcome(lambda: bool(wrap(optimizer)))
    ms.set_context(mode=ms.GRAPH_MODE)
    ms.set_auto_parallel_context(parallel_mode="semi_auto_parallel", device_num=32, global_rank=8)
    plan = wrap(optimizer).adasum
    return {"alone": alone, "sends": plan.send_node, "can be halved": plan.parameter_divisibility_list}
