"""First-epoch order from a ds.Sampler that owns its generator."""

import mindspore.dataset as ds
import numpy as np


class Sampler(ds.Sampler):
    def __init__(self):
        super().__init__()
        self.rng = np.random.RandomState(0)

    def __iter__(self):
        return iter(self.rng.permutation(6).tolist())


data = ds.GeneratorDataset(list(range(6)), ["x"], sampler=Sampler())
print(data.get_dataset_size())
print([int(r[0]) for r in data.create_tuple_iterator(num_epochs=1, output_numpy=True)])
