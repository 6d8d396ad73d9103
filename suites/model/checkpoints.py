"""Saving and loading parameters."""

import mindspore as ms
from mindspore import nn

from mscompat import case
from networks import dense, weights


@case
def round_trip():
    ms.save_checkpoint(dense(), "net.ckpt")
    return ms.load_checkpoint("net.ckpt")


@case
def appended_values():
    ms.save_checkpoint(dense(), "net.ckpt", append_dict={"epoch": 3, "rate": 0.5, "note": "best"})
    loaded = ms.load_checkpoint("net.ckpt")
    return {name: loaded[name] for name in ("epoch", "rate", "note")}


@case
def loading_reports_what_is_left():
    ms.save_checkpoint([{"name": "weight", "data": dense().weight}], "net.ckpt")
    net = nn.Dense(4, 2, bias_init="zeros")
    return ms.load_param_into_net(net, ms.load_checkpoint("net.ckpt")), weights(net)


@case(may_raise=RuntimeError)
def loading_another_shape():
    ms.save_checkpoint(dense(3), "net.ckpt")
    return ms.load_param_into_net(dense(2), ms.load_checkpoint("net.ckpt"))
