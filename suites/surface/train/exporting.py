"""Networks as graphs in files."""

import mindspore as ms
import numpy as np
from mindspore import nn, train

from mscompat import case
from networks import dense
from observing import files_left, outcome

KEY = b"0123456789abcdef"


def inputs():
    return ms.Tensor(np.eye(2, 4, dtype=np.float32))


@case
def mindir_and_back():
    ms.set_context(mode=ms.GRAPH_MODE)  # 2.0.0 runs a loaded graph in no other
    train.export(dense(), inputs(), file_name="out/net", file_format="MINDIR")
    train.export(dense(), inputs(), file_name="out/secret", file_format="MINDIR", enc_key=KEY)
    train.export(dense(), inputs(), file_name="out/net", file_format="ONNX")
    graphs = train.load("out/net.mindir"), train.load("out/secret.mindir", dec_key=KEY)
    return {
        "files": files_left("out"),
        "outputs": [nn.GraphCell(graph)(inputs()) for graph in graphs],
        "without the key": outcome(lambda: bool(train.load("out/secret.mindir"))),
        "not MindIR": outcome(lambda: train.load("out/net.onnx")),
        "lower case": outcome(lambda: train.export(dense(), inputs(), file_name="x", file_format="mindir")),
    }


@case(may_raise=AttributeError)
def split_mindir():
    split = train.export_split_mindir
    train.export(nn.ReLU(), inputs(), file_name="out/net", file_format="MINDIR")
    graph = split("out/net.mindir", device_num=2, sapp=False)
    return type(graph).__name__, files_left("out")
