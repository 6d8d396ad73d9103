"""Attention and the Transformer layers."""

import mindspore as ms
import numpy as np
from exercising import exercise, exercise_each, floats, gradients, parameters
from mindspore import nn

from mscompat import case
from networks import with_fixed_weights

SMALL = {"d_model": 4, "nhead": 2, "dim_feedforward": 3, "dropout": 0.0, "layer_norm_eps": 1e-9}


def causal():
    return ms.Tensor(np.triu(np.ones((3, 3), bool), 1))


def padding():
    return ms.Tensor(np.array([[False, False, True]]))


def source():
    return floats(3, 1, 4)


def target():
    return floats(2, 1, 4, seed=1)


@case
def attention():
    layers = {
        "default": nn.MultiheadAttention(4, 2),
        "extra keys": nn.MultiheadAttention(4, 2, has_bias=False, add_bias_kv=True, add_zero_attn=True),
    }
    return exercise_each(layers, target(), source(), floats(3, 1, 4, seed=2), of=(0, 1, 2))


@case
def masked_attention():
    layer, x = with_fixed_weights(nn.MultiheadAttention(4, 2)), source()
    narrow = nn.MultiheadAttention(4, 2, kdim=2, vdim=3, batch_first=True)
    return {
        "causal": layer(x, x, x, attn_mask=causal(), average_attn_weights=False),
        "padding": layer(x, x, x, key_padding_mask=padding()),
        "added": layer(x, x, x, attn_mask=floats(3, 3), need_weights=False),
        "narrow": exercise(narrow, floats(1, 2, 4), floats(1, 3, 2), floats(1, 3, 3)),
    }


@case
def attention_dropout_is_off_in_evaluation():
    layer, x = with_fixed_weights(nn.MultiheadAttention(4, 2, dropout=0.5)), source()
    return layer(x, x, x)


TRANSFORMERS = {
    "TransformerEncoderLayer": lambda: (nn.TransformerEncoderLayer(**SMALL), source(), causal(), padding()),
    "TransformerDecoderLayer": lambda: (
        nn.TransformerDecoderLayer(**SMALL, activation="gelu", norm_first=True),
        target(),
        source(),
    ),
    "TransformerEncoder": lambda: (
        nn.TransformerEncoder(nn.TransformerEncoderLayer(**SMALL, norm_first=True), 2, nn.LayerNorm((4,))),
        source(),
    ),
    "TransformerDecoder": lambda: (
        nn.TransformerDecoder(nn.TransformerDecoderLayer(**SMALL), 1),
        target(),
        source(),
    ),
    "Transformer": lambda: (
        nn.Transformer(**SMALL, num_encoder_layers=1, num_decoder_layers=1),
        source(),
        target(),
    ),
}


@case(each=TRANSFORMERS)
def transformer(make):
    layer, *inputs = make()
    with_fixed_weights(layer)
    output = layer(*inputs)
    return {"output": output, "gradient of the input": gradients(layer, inputs, output)[0]}


@case(each={"encoder": lambda: nn.TransformerEncoderLayer, "decoder": lambda: nn.TransformerDecoderLayer})
def names_in_a_checkpoint(kind):
    return parameters(kind()(**SMALL))


STACKS = {
    "encoder": lambda: (nn.TransformerEncoder, nn.TransformerEncoderLayer, [source()]),
    "decoder": lambda: (nn.TransformerDecoder, nn.TransformerDecoderLayer, [target(), source()]),
}


@case(each=STACKS)
def stack_of_a_customised_layer(make):
    stack, kind, inputs = make()

    class Doubling(kind):
        def construct(self, *inputs, **masks):
            return super().construct(*inputs, **masks) * 2

    ms.set_seed(1)
    layers = stack(with_fixed_weights(Doubling(**SMALL)), 2)
    return {"type": type(layers.layers[1]).__name__, "output": layers(*inputs)}
