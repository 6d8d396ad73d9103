"""map() with num_parallel_workers as fifth positional argument."""

import mindspore.dataset as ds

data = ds.NumpySlicesDataset([0, 1, 2], ["x"], shuffle=False)
data = data.map(lambda x: x + 1, ["x"], ["x"], None, 1)
print([int(r[0]) for r in data.create_tuple_iterator(num_epochs=1, output_numpy=True)])
