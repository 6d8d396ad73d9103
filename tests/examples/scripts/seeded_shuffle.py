"""Seeded shuffle, shard and batch."""

import mindspore.dataset as ds

ds.config.set_seed(1)
data = ds.NumpySlicesDataset(list(range(12)), ["x"], num_shards=2, shard_id=1).shuffle(4).batch(4)
print([r[0].tolist() for r in data.create_tuple_iterator(num_epochs=1, output_numpy=True)])
