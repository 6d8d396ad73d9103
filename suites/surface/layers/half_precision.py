"""Layers that take several steps, in half precision. The others are observed so beside their own cases."""

from exercising import floats, in_half_precision
from mindspore import nn

from mscompat import case

COMPOSITE = {
    "softmax": lambda: [(each, floats(1, 4, 2, 2)) for each in (nn.Softmax(), nn.LogSoftmax(), nn.Softmin())],
    "gates": lambda: [(each, floats(1, 4, 2, 2)) for each in (nn.Softmax2d(), nn.GLU(), nn.LRN())],
    "norms": lambda: [(each, floats(2, 4, 1, 3)) for each in (nn.GroupNorm(2, 4), nn.LayerNorm((3,)))],
    "cells": lambda: [(kind(3, 2), floats(2, 3), floats(2, 2, seed=1)) for kind in (nn.RNNCell, nn.GRUCell)],
    "recurrent": lambda: [(kind(3, 2), floats(3, 2, 3)) for kind in (nn.RNN, nn.GRU, nn.LSTM)],
    "attention": lambda: [(nn.MultiheadAttention(4, 2), *(floats(3, 1, 4, seed=seed) for seed in range(3)))],
}


# Releases round to half precision at other points on the way, which moves results by up to 5e-4.
@case(each=COMPOSITE, atol=6e-4)
def composite(make):
    return [in_half_precision(*each) for each in make()]
