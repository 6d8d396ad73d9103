"""Type of a string column from the default iterator."""

import mindspore.dataset as ds

data = ds.NumpySlicesDataset({"s": ["ab"]}, shuffle=False)
row = next(data.create_dict_iterator(num_epochs=1))
print(type(row["s"]).__name__, "has asnumpy:", hasattr(row["s"], "asnumpy"))
