"""First-epoch order from a sampler that uses NumPy's global generator."""

import mindspore.dataset as ds
import numpy as np


class Sampler:
    def __iter__(self):
        return iter(np.random.permutation(6).tolist())


ds.config.set_seed(1)
np.random.seed(1)
data = ds.GeneratorDataset(list(range(6)), ["x"], sampler=Sampler())
print(data.get_dataset_size())
print([int(r[0]) for r in data.create_tuple_iterator(num_epochs=1, output_numpy=True)])
