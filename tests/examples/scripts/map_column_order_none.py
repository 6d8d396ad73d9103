import mindspore.dataset as ds
import numpy as np

d = ds.NumpySlicesDataset({"a": np.arange(2)}, shuffle=False).map(lambda v: v, ["a"], column_order=None)
print(d.get_dataset_size())
