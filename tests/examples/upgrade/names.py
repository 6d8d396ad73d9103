"""Prints a column of class names."""

import mindspore.dataset as ds

for (name,) in ds.NumpySlicesDataset(["red", "green"], ["name"], shuffle=False):
    print(type(name).__name__, name)
