"""Rows that shard 1 of 3 gets from a MindRecord file."""

import mindspore.dataset as ds
import mindspore.mindrecord as mr

w = mr.FileWriter("a.mindrecord", overwrite=True)
w.add_schema({"i": {"type": "int32"}}, "d")
w.write_raw_data([{"i": i} for i in range(12)])
w.commit()
data = ds.MindDataset("a.mindrecord", shuffle=False, num_shards=3, shard_id=1)
print([int(r[0]) for r in data.create_tuple_iterator(num_epochs=1, output_numpy=True)])
