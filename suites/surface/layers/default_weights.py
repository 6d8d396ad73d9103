"""The weights from which layers start under a seed, and how much of NumPy's generator they use up."""

import mindspore as ms
import numpy as np
from mindspore import nn

from mscompat import case

LAYERS = {
    "Dense": lambda: nn.Dense(3, 2),
    "BiDense": lambda: nn.BiDense(2, 3, 2),
    "Conv1d": lambda: nn.Conv1d(2, 2, 2, has_bias=True),
    "Conv2d": lambda: nn.Conv2d(2, 2, 2, group=2, has_bias=True),
    "Conv3d": lambda: nn.Conv3d(1, 2, 2, has_bias=True),
    "Conv1dTranspose": lambda: nn.Conv1dTranspose(2, 1, 2, has_bias=True),
    "Conv2dTranspose": lambda: nn.Conv2dTranspose(2, 1, 2, has_bias=True),
    "Conv3dTranspose": lambda: nn.Conv3dTranspose(2, 1, 2, has_bias=True),
    "given initializers": lambda: nn.Conv2dTranspose(
        2, 1, 2, has_bias=True, weight_init="uniform", bias_init="normal"
    ),
    "Embedding": lambda: nn.Embedding(3, 2, padding_idx=1),
    "EmbeddingLookup": lambda: nn.EmbeddingLookup(3, 2),
    "norms and PReLU": lambda: nn.SequentialCell(
        nn.BatchNorm2d(2), nn.GroupNorm(1, 2), nn.LayerNorm((2,)), nn.PReLU(2)
    ),
    "cells": lambda: nn.CellList([nn.RNNCell(2, 2), nn.GRUCell(2, 1), nn.LSTMCell(2, 1)]),
    "recurrent": lambda: nn.CellList([nn.RNN(2, 2), nn.GRU(2, 1), nn.LSTM(2, 1, bidirectional=True)]),
    "MultiheadAttention": lambda: nn.MultiheadAttention(2, 1, add_bias_kv=True),
    "TransformerEncoderLayer": lambda: nn.TransformerEncoderLayer(2, 1, 3),
    "Transformer": lambda: nn.Transformer(2, 1, 2, 1, 3),
}


@case(each=LAYERS)
def seeded(make):
    ms.set_seed(7)
    layer = make()
    return {"weights": [each.asnumpy() for each in layer.get_parameters()], "next draw": np.random.rand()}
