"""Samplers as objects: what they say of themselves, their children, and the sources that take them."""

from pathlib import Path

import mindspore.dataset as ds
from mindspore.mindrecord import FileWriter

from mscompat import case
from observing import outcome
from pipelines import column, epochs, numbers

ROWS = 8

SAMPLERS = {
    "DistributedSampler": lambda: ds.DistributedSampler(2, 1, num_samples=3),
    "PKSampler": lambda: ds.PKSampler(2, shuffle=True),
    "RandomSampler": lambda: ds.RandomSampler(num_samples=5),
    "SequentialSampler": lambda: ds.SequentialSampler(1, 4),
    "SubsetRandomSampler": lambda: ds.SubsetRandomSampler([4, 0, 2, 5], num_samples=3),
    "SubsetSampler": lambda: ds.SubsetSampler([4, 0, 2, 5], num_samples=3),
    "WeightedRandomSampler": lambda: ds.WeightedRandomSampler([1, 5, 1, 3, 2, 4], 4, replacement=False),
}


def files(sampler=None):
    """A source that is sampled in C++, and has classes. Each file holds its number."""
    for index in range(ROWS):
        folder = Path("classes", "ab"[index * 2 // ROWS])
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{index}.jpg").write_bytes(bytes([index]))
    return ds.ImageFolderDataset("classes", sampler=sampler, num_parallel_workers=1)


def description(sampler):
    return {
        "samples": sampler.get_num_samples(),
        "shuffled": sampler.is_shuffled(),
        "sharded": sampler.is_sharded(),
    }


@case(each=SAMPLERS)
def alone_and_with_a_child(make):
    ds.config.set_seed(7)
    parent, child = make(), ds.SubsetSampler([7, 6, 5, 3, 2, 1])
    parent.add_child(child)
    data = files(make())
    return {
        "alone": description(make()),
        "size": data.get_dataset_size(),
        "epochs": epochs(data, 2),
        "as a parent": description(parent),
        "has the child": parent.get_child() is child,
        "epochs with the child": outcome(lambda: epochs(files(parent), 2)),
        "second child": outcome(lambda: parent.add_child(ds.SequentialSampler())),
    }


@case(may_raise=AttributeError)
def shuffle_modes():
    modes = {name: make().get_shuffle_mode() for name, make in SAMPLERS.items()}
    return {**modes, "in order": ds.DistributedSampler(2, 0, shuffle=False).get_shuffle_mode()}


# PKSampler ignores the seed here; suites/records covers it.
RECORD_SAMPLERS = {
    "DistributedSampler": lambda: ds.DistributedSampler(1, 0, shuffle=False, num_samples=3),
    "RandomSampler": lambda: ds.RandomSampler(),
    "SequentialSampler": lambda: ds.SequentialSampler(1, 4),
    "SubsetRandomSampler": lambda: ds.SubsetRandomSampler([4, 0, 2, 5]),
    "SubsetSampler": lambda: ds.SubsetSampler([4, 0, 2, 5], num_samples=3),
}


@case(each=RECORD_SAMPLERS)
def on_records(make):
    ds.config.set_seed(7)
    writer = FileWriter("records")
    writer.add_schema({"id": {"type": "int32"}})
    writer.write_raw_data([{"id": index} for index in range(ROWS)])
    writer.commit()
    data = ds.MindDataset("records", sampler=make(), num_parallel_workers=1)
    return {"size": data.get_dataset_size(), "epochs": epochs(data, 2)}


@case
def added_and_replaced():
    data = files(ds.SubsetSampler([7, 5, 3, 1]))
    sizes = [data.get_dataset_size()]
    data.add_sampler(ds.SequentialSampler(1, 2))
    sizes.append(data.get_dataset_size())
    added = column(data)
    data.use_sampler(ds.SequentialSampler(0, 3))
    return {"added": added, "replaced": column(data), "sizes": [*sizes, data.get_dataset_size()]}


@case
def shards_of_a_seeded_split():
    ds.config.set_seed(7)
    train, test = files(ds.SequentialSampler()).split([6, 2])
    train.use_sampler(ds.DistributedSampler(2, 1, shuffle=False))
    return {"train": epochs(train, 2), "test": epochs(test, 2)}


@case
def shards_of_a_concatenation():
    def shard(shard_id):
        data = numbers(4) + ds.NumpySlicesDataset({"x": [10, 11, 12]}, shuffle=False)
        data.use_sampler(ds.DistributedSampler(3, shard_id, shuffle=False))
        return data.get_dataset_size(), column(data)

    return [shard(shard_id) for shard_id in range(3)]


@case
def one_sampler_read_twice():
    ds.config.set_seed(7)
    data = files(ds.DistributedSampler(2, 0))
    return [column(data), column(data)]


class EveryOther(ds.Sampler):
    def __iter__(self):
        return iter(range(0, self.dataset_size, 2))


@case
def own_sampler_on_files():
    data = files(EveryOther())
    return {
        "size": data.get_dataset_size(),
        "batches": data.batch(2).get_dataset_size(),
        "epochs": epochs(data, 2),
    }


@case
def own_sampler_with_a_limit():
    data = files(EveryOther(num_samples=3))
    return {"size": data.get_dataset_size(), "epochs": epochs(data, 2)}


@case
def classes_of_a_source():
    data = files(ds.SequentialSampler())
    return {
        "source": (data.num_classes(), data.get_class_indexing()),
        "batched": (data.batch(2).num_classes(), data.batch(2).get_class_indexing()),
        "no classes": (numbers(2).num_classes(), numbers(2).get_class_indexing()),
    }
