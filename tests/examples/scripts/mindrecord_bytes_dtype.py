"""A MindRecord bytes field read through MindDataset."""

import mindspore.dataset as ds
import mindspore.mindrecord as mr

w = mr.FileWriter("a.mindrecord", overwrite=True)
w.add_schema({"i": {"type": "int32"}, "b": {"type": "bytes"}}, "d")
w.write_raw_data([{"i": 0, "b": b"xy"}])
w.commit()
b = next(ds.MindDataset("a.mindrecord").create_dict_iterator(num_epochs=1, output_numpy=True))["b"]
print(b.dtype, b.shape, b.tolist())
