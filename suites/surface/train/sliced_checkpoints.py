"""Checkpoints of a parallel run, read back in one process. The strategy files are written here."""

from pathlib import Path

import mindspore as ms
import numpy as np
from mindspore import nn, train
from mindspore.train import node_strategy_pb2

from mscompat import case
from networks import weights
from observing import outcome

WEIGHT = np.arange(8, dtype=np.float32).reshape(2, 4)


def write_strategy(devices, tensor_map):
    strategy = node_strategy_pb2.ParallelStrategyMap(current_stage=0)
    layout = strategy.parallel_layout_item.add(param_name="weight").parallel_layouts
    layout.dev_matrix.add(dim=devices)
    layout.tensor_map.add(dim=tensor_map)
    layout.param_split_shape.add()
    layout.indices_offset.add()
    layout.field = layout.opt_weight_shard_step = layout.opt_weight_shard_size = 0
    Path("strategy.ckpt").write_bytes(strategy.SerializeToString())
    return "strategy.ckpt"


def column_slices():
    return [ms.Parameter(ms.Tensor(each.copy()), "weight") for each in np.hsplit(WEIGHT, 2)]


@case
def merged_slices():
    strategy = train.build_searched_strategy(write_strategy([2], [-1, 0]))
    return {
        "tensor map": list(strategy["weight"].tensor_map[0].dim),
        "by the strategy": train.merge_sliced_parameter(column_slices(), strategy),
        "without one": train.merge_sliced_parameter(column_slices()),
        "too few": outcome(lambda: train.merge_sliced_parameter(column_slices()[:1], strategy)),
        "no file": outcome(lambda: train.build_searched_strategy("missing.ckpt")),
    }


@case
def slices_into_one_network():
    files, net = ["first.ckpt", "second.ckpt"], nn.Dense(4, 2, "zeros", "ones")
    for file, part in zip(files, column_slices()):
        train.save_checkpoint([{"name": "weight", "data": part}], file)
    train.load_distributed_checkpoint(net, files, train_strategy_filename=write_strategy([2], [-1, 0]))
    return weights(net)


@case
def ranks_to_restore_from():
    groups = node_strategy_pb2.ParallelGroupMap()
    groups.ckpt_restore_rank_list.dim.extend([0, 2])
    Path("groups.pb").write_bytes(groups.SerializeToString())
    return train.restore_group_info_list("groups.pb"), outcome(lambda: train.restore_group_info_list("no.pb"))


@case(may_raise=(AttributeError, RuntimeError))
def checkpoint_of_a_redundant_rank():
    Path("rank_2").mkdir()
    Path("rank_2/net.ckpt").touch()
    strategy = write_strategy([2, 2], [-1, 0])
    return [train.get_ckpt_path_with_strategy(f"rank_0/{name}", strategy) for name in ("net.ckpt", "no.ckpt")]
