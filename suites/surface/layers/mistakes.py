"""Which mistakes are refused, and with which type of error."""

import mindspore as ms
from exercising import floats, ints
from mindspore import nn

from mscompat import case
from networks import with_fixed_weights
from observing import outcome

ARGUMENTS = {
    "Dense of no size": lambda: nn.Dense(0, 2),
    "Dense with weights of another shape": lambda: nn.Dense(2, 2, floats(3, 2)),
    "Dense with an unknown activation": lambda: nn.Dense(2, 2, activation="swish"),
    "Conv2d with padding but no pad mode": lambda: nn.Conv2d(1, 1, 2, padding=1),
    "Conv2d with uneven groups": lambda: nn.Conv2d(3, 2, 2, group=2),
    "Conv1d with a tuple": lambda: nn.Conv1d(1, 1, (2,)),
    "Embedding with padding beyond it": lambda: nn.Embedding(2, 2, padding_idx=2),
    "BatchNorm with a momentum above 1": lambda: nn.BatchNorm2d(2, momentum=1.5),
    "LayerNorm of a number": lambda: nn.LayerNorm(2),
    "GroupNorm with uneven groups": lambda: nn.GroupNorm(2, 3),
    "Dropout of everything": lambda: nn.Dropout(p=1.0),
    "MaxPool with padding but no pad mode": lambda: nn.MaxPool2d(2, padding=1),
    "Hardtanh with crossed bounds": lambda: nn.Hardtanh(1.0, -1.0),
    "LSTM with dropout above 1": lambda: nn.LSTM(2, 2, dropout=1.5),
    "attention with uneven heads": lambda: nn.MultiheadAttention(3, 2),
    "SequentialCell of a function": lambda: nn.SequentialCell([abs]),
    "unknown reduction": lambda: nn.MSELoss("average"),
    "smoothing above 1": lambda: nn.CrossEntropyLoss(label_smoothing=1.5),
}


@case
def bad_arguments_are_refused():
    return {name: outcome(lambda make=make: type(make())) for name, make in ARGUMENTS.items()}


INPUTS = {
    "Dense of another width": lambda: nn.Dense(3, 2, "ones", "ones")(floats(2, 4)),
    "Dense of doubles": lambda: nn.Dense(3, 2, "ones", "ones")(floats(2, 3).astype(ms.float64)),
    "Dense of halves": lambda: nn.Dense(3, 2, "ones", "ones")(floats(2, 3).astype(ms.float16)),
    "Conv2d of other channels": lambda: nn.Conv2d(2, 1, 2)(floats(1, 3, 2, 2)),
    "Conv1d without a batch": lambda: nn.Conv1d(2, 1, 2)(floats(2, 4)),
    "Conv3d without a batch": lambda: nn.Conv3d(2, 1, 2)(floats(2, 2, 2, 2)),
    "BatchNorm2d of rows": lambda: nn.BatchNorm2d(2)(floats(2, 2)),
    "GroupNorm of other channels": lambda: nn.GroupNorm(1, 2)(floats(1, 3, 2, 2)),
    "Embedding of a negative id": lambda: nn.Embedding(2, 2, embedding_table=floats(2, 2))(ints([-1])),
    "Flatten beyond the rank": lambda: nn.Flatten(3)(floats(2, 2)),
    "MSELoss of other shapes": lambda: nn.MSELoss()(floats(2, 3), floats(2, 2)),
    "CrossEntropyLoss of Int64": lambda: nn.CrossEntropyLoss()(floats(2, 3), ints([0, 1], "int64")),
}


@case
def bad_inputs_are_refused():
    return {name: outcome(call) for name, call in INPUTS.items()}


DOUBTFUL = {
    "Embedding beyond its table": lambda: nn.Embedding(2, 2, embedding_table="ones")(ints([2])),
    "GRUCell with another batch": lambda: with_fixed_weights(nn.GRUCell(2, 2))(floats(3, 2), floats(1, 2)),
    "NLLLoss of Int64": lambda: nn.NLLLoss()(floats(2, 3), ints([0, 1], "int64")),
    "CosineEmbeddingLoss of a column": lambda: nn.CosineEmbeddingLoss(reduction="none")(
        floats(2, 3), floats(2, 3, seed=1), ints([[1], [-1]])
    ),
}


@case(each=DOUBTFUL, may_raise=(RuntimeError, TypeError, ValueError))
def doubtful_input(call):
    return call()
