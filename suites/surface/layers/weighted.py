"""Dense layers, convolutions and embeddings, with weights from NumPy."""

import mindspore as ms
from exercising import exercise, exercise_all, exercise_each, floats, ints
from mindspore import nn

from mscompat import case

LINEAR_MAPS = {
    "Dense": lambda: exercise_all(
        {"default": nn.Dense(3, 2), "bare": nn.Dense(3, 2, has_bias=False, activation="relu")},
        floats(2, 2, 3),
    ),
    "BiDense": lambda: exercise_all(
        {"default": nn.BiDense(3, 2, 2), "bare": nn.BiDense(3, 2, 2, has_bias=False)},
        floats(2, 3),
        floats(2, 2, seed=1),
        of=(0, 1),
    ),
    "Conv1d": lambda: exercise_all(
        {
            "default": nn.Conv1d(2, 2, 2),
            "padded": nn.Conv1d(2, 2, 3, 2, "pad", 1, has_bias=True),
            "dilated groups": nn.Conv1d(2, 2, 2, pad_mode="valid", dilation=2, group=2),
        },
        floats(1, 2, 6),
    ),
    "Conv2d": lambda: exercise_all(
        {
            "default": nn.Conv2d(2, 2, 2),
            "padded": nn.Conv2d(2, 2, (3, 2), 2, "pad", (1, 0, 0, 1), has_bias=True),
            "dilated groups": nn.Conv2d(2, 2, 2, pad_mode="valid", dilation=2, group=2),
        },
        floats(1, 2, 4, 3),
    ),
    "Conv3d": lambda: exercise_all(
        {
            "default": nn.Conv3d(2, 1, 2),
            "padded": nn.Conv3d(2, 1, 2, 2, "pad", 1, has_bias=True),
            "groups": nn.Conv3d(2, 2, 2, pad_mode="valid", group=2),
        },
        floats(1, 2, 2, 3, 2),
    ),
    "Conv1dTranspose": lambda: exercise_all(
        {
            "default": nn.Conv1dTranspose(2, 2, 2),
            "padded": nn.Conv1dTranspose(2, 1, 3, 2, "pad", 1, has_bias=True),
            "dilated groups": nn.Conv1dTranspose(2, 2, 2, pad_mode="valid", dilation=2, group=2),
        },
        floats(1, 2, 4),
    ),
    "Conv2dTranspose": lambda: exercise_all(
        {
            "default": nn.Conv2dTranspose(2, 1, 2),
            "padded": nn.Conv2dTranspose(2, 1, 3, 2, "pad", 1, has_bias=True),
            "output padding": nn.Conv2dTranspose(2, 1, 2, 2, "pad", output_padding=1),
        },
        floats(1, 2, 2, 3),
    ),
    "Conv3dTranspose": lambda: exercise_all(
        {
            "default": nn.Conv3dTranspose(2, 1, 2),
            "padded": nn.Conv3dTranspose(2, 1, 2, 2, "pad", 1, output_padding=1, has_bias=True),
        },
        floats(1, 2, 2, 2, 2),
    ),
}


@case(each=LINEAR_MAPS)
def linear_map(observe):
    return observe()


@case
def transposed_convolution_with_bias_and_output_padding():
    layer = nn.Conv2dTranspose(1, 1, 2, 2, "pad", output_padding=1, has_bias=True)
    return exercise(layer, floats(1, 1, 2, 2))


LOOKUPS = {
    "Embedding": lambda: {
        "default": nn.Embedding(5, 2),
        "one-hot": nn.Embedding(5, 2, use_one_hot=True),
        "padding": nn.Embedding(5, 2, padding_idx=1),
    },
    "EmbeddingLookup": lambda: {
        "default": nn.EmbeddingLookup(5, 2),
        "dense": nn.EmbeddingLookup(5, 2, target="DEVICE", sparse=False),
        "clipped": nn.EmbeddingLookup(5, 2, target="DEVICE", sparse=False, max_norm=0.1),
    },
}


@case(each=LOOKUPS)
def lookup(make):
    layers = make()
    seen = exercise_each(layers, ints([[4, 1], [1, 0]]), of=None)
    return {**seen, "long ids": layers["default"](ints([2, 3], "int64"))}


@case
def padding_row_of_a_given_table():
    table = floats(3, 2)
    layer = nn.Embedding(3, 2, embedding_table=table, padding_idx=1)
    return {"output": layer(ints([0, 1])), "given table": table}


@case(may_raise=TypeError)
def lookup_without_a_cache():
    return nn.EmbeddingLookup(3, 2, floats(3, 2), vocab_cache_size=0)(ints([2, 0]))


@case
def lookup_over_fields():
    inputs = ints([[4, 1, 2], [1, 0, 3]]), floats(2, 3, low=0.5), ints([[0, 0, 1], [1, 1, 1]])
    options = {"target": "DEVICE", "sparse": False}
    return {
        name: exercise(nn.MultiFieldEmbeddingLookup(5, 2, 2, operator=name, **options), *inputs, of=(1,))
        for name in ("SUM", "MEAN", "MAX")
    }


@case(
    each={
        "Dense": lambda: nn.Dense(2, 2, "ones", "ones", dtype=ms.float16),
        "Conv2d": lambda: nn.Conv2d(1, 1, 2, weight_init="ones", dtype=ms.float16),
        "LayerNorm": lambda: nn.LayerNorm((2,), dtype=ms.float16),
    },
    may_raise=TypeError,
)
def parameters_in_half_precision(make):
    layer = make()
    return layer.trainable_params(), layer(floats(1, 1, 2, 2).astype(ms.float16))
