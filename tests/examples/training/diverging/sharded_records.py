"""Rank 1 of 2 trains on a MindRecord file."""

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn
from mindspore.mindrecord import FileWriter

rng = np.random.RandomState(0)
writer = FileWriter("train.mindrecord", overwrite=True)
writer.add_schema({"x": {"type": "float32", "shape": [4]}, "y": {"type": "float32", "shape": [1]}}, "rows")
writer.write_raw_data([{"x": rng.randn(4).astype("f"), "y": rng.randn(1).astype("f")} for _ in range(32)])
writer.commit()
data = ds.MindDataset("train.mindrecord", ["x", "y"], shuffle=False, num_shards=2, shard_id=1).batch(4)
net = nn.Dense(4, 1, weight_init="ones", bias_init="zeros")
ms.train.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.05)).train(2, data)
print(np.round(net.weight.asnumpy(), 4).tolist())
