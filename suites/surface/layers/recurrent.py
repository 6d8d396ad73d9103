"""Recurrent layers and their cells."""

from exercising import exercise, exercise_each, floats, ints
from mindspore import nn

from mscompat import case

CELLS = {
    "RNNCell": lambda h: ({"default": nn.RNNCell(3, 2), "relu": nn.RNNCell(3, 2, False, "relu")}, h),
    "GRUCell": lambda h: ({"default": nn.GRUCell(3, 2), "bare": nn.GRUCell(3, 2, False)}, h),
    "LSTMCell": lambda h: ({"default": nn.LSTMCell(3, 2), "bare": nn.LSTMCell(3, 2, False)}, (h, h * 0.5)),
}


@case(each=CELLS)
def one_step(make):
    layers, state = make(floats(2, 2, seed=1))
    return exercise_each(layers, floats(2, 3), state)


LAYERS = {"RNN": lambda: nn.RNN, "GRU": lambda: nn.GRU, "LSTM": lambda: nn.LSTM}


@case(each=LAYERS)
def sequence(kind):
    return exercise(kind()(3, 2).set_train(), floats(3, 2, 3))


@case(each=LAYERS)
def stacked_both_ways(kind):
    layer = kind()(2, 1, num_layers=2, has_bias=False, batch_first=True, bidirectional=True).set_train()
    state = floats(4, 2, 1, seed=1)
    return exercise(layer, floats(2, 2, 2), (state, state * 0.5) if isinstance(layer, nn.LSTM) else state)


@case(each=LAYERS)
def sequences_of_unequal_length(kind):
    return exercise(kind()(2, 1, bidirectional=True).set_train(), floats(3, 2, 2), None, ints([3, 1]))
