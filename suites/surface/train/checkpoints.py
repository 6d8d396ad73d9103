"""What a checkpoint keeps, and what loading does with it."""

import os
import stat
import threading
from pathlib import Path

import mindspore as ms
import numpy as np
from mindspore import nn, train

from mscompat import case
from networks import dense, weights
from observing import files_left, outcome

KEY = b"0123456789abcdef"


def save(arrays, name="net.ckpt", **options):
    train.save_checkpoint(
        [{"name": key, "data": ms.Tensor(each)} for key, each in arrays.items()], name, **options
    )


def loaded(name="net.ckpt", **options):
    return {key: each.asnumpy() for key, each in train.load_checkpoint(name, **options).items()}


@case
def each_dtype_and_rank():
    dtypes = ("bool", "int8", "uint8", "int16", "uint32", "int64", "uint64", "float16", "float64")
    save({dtype: np.array([[0, 1.1, 100.7]]).astype(dtype) for dtype in dtypes})
    save({dtype: np.array(1.1).astype(dtype) for dtype in dtypes[1:]}, "scalars.ckpt")
    return {"matrices": loaded(), "scalars": loaded("scalars.ckpt")}


@case
def appended_flag():
    train.save_checkpoint(dense(), "net.ckpt", append_dict={"is_best": True})
    return loaded()["is_best"]


@case
def names_and_permissions():
    for name in ("plain", "twice.ckpt", "twice.ckpt", "v1.5", "权重.ckpt"):
        train.save_checkpoint(dense(), name)
    return {name: oct(stat.S_IMODE(os.stat(name).st_mode)) for name in files_left() if "rank_0" not in name}


@case
def name_that_ends_like_the_suffix():
    os.mkdir("saved")
    train.save_checkpoint(dense(), "saved/best_ckpt")
    return files_left("saved")


@case
def encrypted():
    net, seen = dense(), {}
    for mode in ("AES-GCM", "AES-CBC", "SM4-CBC"):
        train.save_checkpoint(net, "net.ckpt", enc_key=KEY, enc_mode=mode)
        seen[mode] = {
            "loaded": loaded(dec_key=KEY, dec_mode=mode),
            "is readable": net.bias.asnumpy().tobytes() in Path("net.ckpt").read_bytes(),
            "without the key": outcome(loaded),
        }
    return seen


@case
def choosing_what_to_load():
    save({name: np.array([index], np.int32) for index, name in enumerate(("head.w", "head.b", "body.w"))})
    return {
        "filter_prefix": loaded(filter_prefix="head"),
        "specify_prefix": loaded(specify_prefix=["head"], filter_prefix="head.b"),
        "choice_func": loaded(choice_func=lambda name: name.endswith("w")),
        "prefix and function": loaded(specify_prefix="head", choice_func=lambda name: name.endswith("w")),
        "nothing": outcome(lambda: loaded(specify_prefix="tail")),
    }


@case
def loading_what_nearly_fits():
    def into_a_network(arrays, strict):
        save(arrays)
        net = dense()
        left = train.load_param_into_net(net, train.load_checkpoint("net.ckpt"), strict)
        return {"left": left, "bias": net.bias.asnumpy()}

    bias = np.array([0.1, 7], np.float32)
    files = {
        "doubles": {"bias": bias.astype(np.float64)},
        "halves": {"bias": bias.astype(np.float16)},
        "integers": {"bias": bias.astype(np.int32)},
        "prefixed": {"backbone.bias": bias},
    }
    return {
        name: [
            outcome(lambda each=each, strict=strict: into_a_network(each, strict)) for strict in (False, True)
        ]
        for name, each in files.items()
    }


@case(may_raise=ValueError)
def loading_a_shape_with_trailing_ones():
    save({"bias": np.array([[[0.1]], [[7]]], np.float32)})
    net = dense()
    train.load_checkpoint("net.ckpt", net)
    return net.bias


@case
def saved_in_the_background():
    net = dense()
    train.save_checkpoint(net, "net.ckpt", async_save=True)
    for thread in threading.enumerate():
        if thread.name == "asyn_save_ckpt":
            thread.join()
    return {"is saving": train.async_ckpt_thread_status(), "loaded": loaded()}


@case(may_raise=AttributeError)
def loaded_in_the_background():
    train.save_checkpoint(dense(), "net.ckpt")
    net = nn.Dense(4, 2, "zeros", "zeros")
    future = train.load_checkpoint_async("net.ckpt", net, choice_func=lambda name: name == "bias")
    return future.result(), weights(net)


@case(may_raise=TypeError)
def dict_with_a_plain_tensor():
    train.save_checkpoint({"bias": dense().bias, "average": ms.Tensor([1.0, 2.0])}, "net.ckpt")
    return loaded()


def with_parameters(*names):
    net = nn.Cell()
    for index, name in enumerate(names):
        net.insert_param_to_cell(name, ms.Parameter(ms.Tensor([index + 0.5]), name))
    return net


@case
def saving_accumulated_gradients():
    train.save_checkpoint(with_parameters("weight", "accu_grads_weight", "expert_load"), "net.ckpt")
    return loaded()


@case
def missing_accumulated_gradients():
    save({"bias": np.ones(1, np.float32)})
    net = with_parameters("bias", "weight", "accu_grads_weight")
    return train.load_param_into_net(net, train.load_checkpoint("net.ckpt"))


@case(may_raise=AttributeError)
def safetensors_and_back():
    train.save_checkpoint(dense(), "net.ckpt")
    train.ckpt_to_safetensors("net.ckpt", "converted", name_map={"bias": "offset"})
    train.safetensors_to_ckpt("converted/net.safetensors", "back")
    return {
        "safetensors": loaded("converted/net.safetensors", format="safetensors"),
        "back": loaded("back/net.ckpt"),
        "files": files_left("converted") + files_left("back"),
        "with a key": outcome(lambda: train.save_checkpoint(dense(), "x", enc_key=KEY, format="safetensors")),
    }


@case
def refusals():
    train.save_checkpoint(dense(), "net.ckpt")
    Path("empty.ckpt").touch()
    Path("cut.ckpt").write_bytes(Path("net.ckpt").read_bytes()[:20])
    Path("folder.ckpt").mkdir()
    actions = {
        "missing file": lambda: loaded("missing.ckpt"),
        "empty file": lambda: loaded("empty.ckpt"),
        "cut file": lambda: loaded("cut.ckpt"),
        "loading a Path": lambda: loaded(Path("net.ckpt")),
        "saving to a Path": lambda: train.save_checkpoint(dense(), Path("other.ckpt")),
        "saving to a folder": lambda: train.save_checkpoint(dense(), "folder.ckpt"),
        "saving to no folder": lambda: train.save_checkpoint(dense(), "missing/net.ckpt"),
        "appending a list": lambda: train.save_checkpoint(dense(), "other.ckpt", append_dict={"steps": [1]}),
        "loading tensors": lambda: train.load_param_into_net(dense(), {"bias": ms.Tensor([1.0, 2.0])}),
    }
    return {name: outcome(action) for name, action in actions.items()}
