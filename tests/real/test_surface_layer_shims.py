"""The shims for the changes that the suites of layers found, in graph mode and beyond their witnesses."""

from harness import NEW

CASES = """
import mindspore as ms
import numpy as np
from mindspore import nn

from mscompat import shims

MODES = {"graph": ms.GRAPH_MODE, "pynative": ms.PYNATIVE_MODE}


def like_the_first(*changes):
    request = shims.apply(like="2.0.0", only=changes)
    assert request.skipped == {}


def near(tensor, expected):
    np.testing.assert_allclose(tensor.asnumpy(), expected, 1e-5, 1e-6)


@case(each=MODES)
def capped_loss_with_masked_scores(mode):
    ms.set_context(mode=mode)
    like_the_first("softmax-loss-uncapped")
    loss = nn.SoftmaxCrossEntropyWithLogits(True, "mean")
    scores = ms.Tensor([[0, 0, -np.inf], [-1e9, 5, -1e9]], ms.float32)
    value, gradient = ms.value_and_grad(loss)(scores, ms.Tensor([0, 2], ms.int32))
    near(value, (np.log(2) + 87.33655) / 2)
    near(gradient, [[-0.25, 0.25, 0], [0, 0.5, -0.5]])
    return "ok"


@case(each=MODES)
def kernels_in_a_network(mode):
    ms.set_context(mode=mode)
    like_the_first(
        "gather-checks-indices", "mish-overflows", "relu6-passes-nan", "constant-pad-keeps-input",
        "layernorm-gradient-uses-epsilon",
    )
    table = ms.Tensor([[90.0, np.nan], [1.0, 1.0]])
    lookup = nn.Embedding(2, 2, embedding_table=table)
    net = nn.SequentialCell(lookup, nn.Mish(), nn.ReLU6(), nn.ConstantPad1d((0, 1), 7.0))
    near(net(ms.Tensor([0, 2, -1], ms.int32)), [[6, 0, 7], [0, 0, 7], [0.865098, 0.865098, 7]])
    norm = nn.LayerNorm((2,), gamma_init=ms.Tensor([1.0, 0.0]), epsilon=1e-5)
    near(ms.grad(norm)(ms.Tensor([[1.0, 1.0]])), [[5e5, -5e5]])  # as 2.0.0 gives
    return "ok"


@case(each=MODES)
def old_checkpoint_loads_into_a_stack(mode):
    ms.set_context(mode=mode)
    like_the_first("transformer-linear-renamed", "transformer-stack-rebuilds-layer")
    layer = nn.TransformerEncoderLayer(2, 1, 2, dropout=0.0, norm_first=True)
    for parameter in layer.get_parameters():
        parameter.set_data(ms.Tensor(np.zeros(parameter.shape, np.float32)))
    stack = nn.TransformerEncoder(encoder_layer=layer, num_layers=2)
    stored = {"layers.1.linear2.bias": ms.Parameter(ms.Tensor([1.0, 2.0]), "stored")}
    assert ms.load_param_into_net(stack, stored)[1] == []
    near(stack(ms.Tensor([[[10.0, 20.0]]])), [[[11, 22]]])
    return "ok"


@case
def cache_size_by_position():
    like_the_first("embedding-cache-removed")
    lookup = nn.EmbeddingLookup(2, 1, "ones", "DEVICE", "batch_slice", None, None, False, 100, ms.float16)
    assert lookup.embedding_table.dtype == ms.float16
    return "ok"
"""


def test_shims_for_kernels_and_transformers_hold_in_both_modes(project):
    project.cases(CASES)
    result = project.run("compare", NEW, NEW, "--cases", "cases")
    assert (result.code, list(result.verdicts.values())) == (0, ["same"] * 7), result.out
