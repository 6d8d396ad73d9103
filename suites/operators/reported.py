"""Breaks that users of MindSpore have reported."""

import zlib
from pathlib import Path

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn

from mscompat import case


@case
def dict_that_is_batched_in_two_epochs():
    rows = [{"a": np.zeros(2, np.float32)}]
    data = ds.GeneratorDataset(rows, ["x"], shuffle=False).batch(1)
    epochs = (data.create_dict_iterator(num_epochs=1, output_numpy=True) for _ in range(2))
    return [row["x"]["a"].shape for epoch in epochs for row in epoch]


@case(may_raise=AttributeError)
def checking_a_checkpoint():
    check = ms.check_checkpoint
    ms.save_checkpoint(nn.Dense(2, 2, "ones", "zeros"), "plain.ckpt")
    content = Path("plain.ckpt").read_bytes()
    crc = b"crc_num" + zlib.crc32(content).to_bytes(10, "big")  # as `crc_check=True` appends it
    Path("with_crc.ckpt").write_bytes(content + crc)
    Path("flipped.ckpt").write_bytes(content.replace(b"\x80\x3f", b"\x80\x40") + crc)
    Path("cut.ckpt").write_bytes(content[:20])
    return {name: check(f"{name}.ckpt") for name in ("plain", "with_crc", "flipped", "cut")}


@case(may_raise=(ImportError, TypeError))
def building_the_generator_primitive():
    from mindspore.ops.operations._inner_ops import Generator

    return Generator().name


@case
def momentum_replaced_between_steps():
    weight = ms.Parameter(ms.Tensor([1.0], ms.float32), "weight")
    optimizer, others = nn.SGD([weight], 0.1, momentum=0.9), []
    for momentum in (0.5, 0.4, 0.3, 0.2):
        optimizer.momentum = ms.Tensor(momentum, ms.float32)
        others += [ms.Tensor(77.0, ms.float32) * 1 for _ in range(20)]  # these take any memory that is free
        optimizer((ms.Tensor([1.0], ms.float32),))
    # Garbage cannot be recorded, so ask only whether the update used the given values, or the first of them.
    return {"is sound": round(float(weight.asnumpy()[0]), 4) in (0.4896, 0.3875)}


@case
def first_masks_of_seeded_dropout():
    ms.set_seed(5)
    layer = nn.Dropout(p=0.5).set_train()
    return [layer(ms.Tensor(np.ones(12, np.float32))) for _ in range(5)]  # the sixth depends on timing


@case
def freezing_through_parameter_data():
    layer = nn.Dense(2, 1)
    layer.weight.data.requires_grad = False
    return [each.name for each in layer.trainable_params()]
