"""Loss scale managers, scalers and cells."""

import mindspore as ms
import numpy as np
from mindspore import amp, nn

from mscompat import case
from networks import dense
from observing import outcome

OVERFLOWS = (False, False, True, False, False, True, True, True, True, False)

MANAGERS = {
    "DynamicLossScaleManager": lambda: [amp.DynamicLossScaleManager(), amp.DynamicLossScaleManager(8, 4, 2)],
    "FixedLossScaleManager": lambda: [amp.FixedLossScaleManager(), amp.FixedLossScaleManager(8, False)],
    "LossScaleManager": lambda: [amp.LossScaleManager()],
}


@case(each=MANAGERS)
def manager(make):
    def followed(each):
        scales = [[each.update_loss_scale(overflow), each.get_loss_scale()] for overflow in OVERFLOWS]
        cell = each.get_update_cell()
        return {
            "scales": scales,
            "cell": cell and [type(cell).__name__, cell.get_loss_scale()],
            "drops overflows": outcome(lambda: each.get_drop_overflow_update()),
            "scale below one": outcome(lambda: bool(type(each)(0.5))),
        }

    return [followed(each) for each in make()]


SCALERS = {
    "DynamicLossScaler": lambda: amp.DynamicLossScaler(8, 4, 2),
    "StaticLossScaler": lambda: amp.StaticLossScaler(8),
}


@case(each=SCALERS)
def scaler(make):
    scaler, gradients = make(), (ms.Tensor([0.3, -2.0]), ms.Tensor([0.3, 30000], ms.float16))
    seen = {"scaled": scaler.scale(gradients), "unscaled": scaler.unscale(gradients), "inputs": gradients}
    adjusted = [
        [scaler.adjust(ms.Tensor(not overflow)), scaler.scale_value.asnumpy().copy()]
        for overflow in OVERFLOWS
    ]
    return {**seen, "adjusted": adjusted}


@case
def scaler_of_ones_own():
    class Doubling(amp.LossScaler):
        def scale(self, inputs):
            return inputs * 2

        def unscale(self, inputs):
            return inputs / 2

        def adjust(self, grads_finite):
            return False

    return Doubling().scale(ms.Tensor([1.5])), outcome(lambda: bool(amp.LossScaler()))


@case
def all_finite():
    values = (1.0, np.inf, -np.inf, np.nan)
    return [amp.all_finite((ms.Tensor([1.0, 2.0]), ms.Tensor([0, each], ms.float16))) for each in values]


UPDATE_CELLS = {
    "DynamicLossScaleUpdateCell": lambda: nn.DynamicLossScaleUpdateCell(8, 4, 2),
    "FixedLossScaleUpdateCell": lambda: nn.FixedLossScaleUpdateCell(8),
}


def scaled_step(scale):
    net = dense()
    optimizer = nn.SGD(net.trainable_params(), 0.1)
    return nn.TrainOneStepWithLossScaleCell(nn.WithLossCell(net, nn.MSELoss()), optimizer, scale)


@case(each=UPDATE_CELLS)
def update_cell(make):
    cell = make()
    step = scaled_step(cell)
    seen = [
        [bool(step.process_loss_scale(ms.Tensor(each))), float(step.scale_sense.asnumpy())]
        for each in OVERFLOWS
    ]
    step.set_sense_scale(ms.Tensor(64, ms.float32))
    return {
        "skips and scales": seen,
        "state": {each.name: each.asnumpy() for each in (step.scale_sense, *cell.get_parameters())},
        "number as the scale": outcome(lambda: step.set_sense_scale(2.0)),
    }


@case(may_raise=RuntimeError)
def start_of_an_overflow_check():
    step = scaled_step(ms.Tensor(8, ms.float32))
    return step.start_overflow_check(ms.Tensor(1.0), ms.Tensor([1.5, 2.0]))


@case(may_raise=RuntimeError)
def scaled_step_is_refused_on_the_cpu():
    return scaled_step(ms.Tensor(8, ms.float32))(
        ms.Tensor(np.ones((1, 4), np.float32)), ms.Tensor([[1.0, 2.0]])
    )
