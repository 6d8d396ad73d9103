"""Small datasets, and ways to read them, for all the suites."""

import mindspore.dataset as ds


def numbers(count, **options):
    """The integers below `count` in a column "x", in order unless the options say otherwise."""
    if "sampler" not in options:
        options.setdefault("shuffle", False)
    return ds.NumpySlicesDataset({"x": list(range(count))}, **options)


def rows(data):
    """One epoch, as a dict of arrays per row."""
    return list(data.create_dict_iterator(num_epochs=1, output_numpy=True))


def column(data):
    """One epoch of the first column, as plain values."""
    return epochs(data, 1)[0]


def epochs(data, count):
    """The first column through one iterator, epoch by epoch."""
    iterator = data.create_tuple_iterator(num_epochs=count, output_numpy=True)
    return [[row[0].tolist() for row in iterator] for _ in range(count)]
