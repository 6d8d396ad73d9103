"""Users' own samplers. How often MindSpore iterates over one decides the order that it gives."""

import mindspore.dataset as ds
import numpy as np

from mscompat import case
from pipelines import column, epochs


def sampled(sampler):
    return ds.GeneratorDataset(list(range(6)), ["x"], sampler=sampler)


@case
def with_its_own_generator():
    class Sampler(ds.Sampler):
        def __init__(self):
            super().__init__()
            self.generator = np.random.RandomState(0)

        def __iter__(self):
            return iter(self.generator.permutation(6).tolist())

    data = sampled(Sampler())
    return data.get_dataset_size(), column(data)


@case
def with_the_global_generator():
    class Sampler:
        def __iter__(self):
            return iter(np.random.permutation(6).tolist())

    ds.config.set_seed(1)
    np.random.seed(1)
    data = sampled(Sampler())
    return data.get_dataset_size(), column(data)


@case
def that_counts_its_epochs():
    class Sampler(ds.Sampler):
        passes = 0

        def __iter__(self):
            self.passes += 1
            return iter(np.roll(np.arange(6), self.passes).tolist())

    return epochs(sampled(Sampler()), 2)


@case
def list_of_indices():
    data = sampled([5, 0, 5, 2])
    return data.get_dataset_size(), epochs(data, 2)
