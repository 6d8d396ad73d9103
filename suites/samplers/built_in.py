"""The order that each built-in sampler gives, seeded, over two epochs."""

import mindspore.dataset as ds

from mscompat import case
from pipelines import column, epochs, numbers

SAMPLERS = {
    "sequential": lambda: ds.SequentialSampler(2, 5),
    "random": lambda: ds.RandomSampler(),
    "random_with_replacement": lambda: ds.RandomSampler(replacement=True, num_samples=6),
    "subset": lambda: ds.SubsetSampler([7, 1, 4]),
    "subset_random": lambda: ds.SubsetRandomSampler([7, 1, 4, 9]),
    "weighted": lambda: ds.WeightedRandomSampler([0.1, 0.1, 0.5, 0.0, 0.3], num_samples=6),
    "distributed": lambda: ds.DistributedSampler(3, 1),
    "distributed_in_order": lambda: ds.DistributedSampler(3, 2, shuffle=False),
    "distributed_with_offset": lambda: ds.DistributedSampler(3, 0, shuffle=False, offset=1),
}


@case(each=SAMPLERS)
def order(make_sampler):
    ds.config.set_seed(7)
    data = numbers(10, sampler=make_sampler())
    return data.get_dataset_size(), epochs(data, 2)


@case
def child_sampler_runs_first():
    sampler = ds.SequentialSampler(1, 2)
    sampler.add_child(ds.SubsetSampler([9, 7, 5, 3]))
    return column(numbers(10, sampler=sampler))


@case
def uneven_shards_wrap_around():
    return [column(numbers(7, num_shards=3, shard_id=shard_id)) for shard_id in range(3)]


@case
def num_samples_counts_per_shard():
    return column(numbers(10, num_shards=2, shard_id=1, num_samples=3))


@case(may_raise=ValueError)
def sampler_with_shuffle_is_refused():
    return column(numbers(4, sampler=ds.SequentialSampler(), shuffle=True))


@case(may_raise=ValueError)
def shard_id_out_of_range():
    return column(numbers(4, num_shards=2, shard_id=2))
