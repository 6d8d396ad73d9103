"""A source that never returns its third row. SIGALRM handlers do not run while it waits."""

import time

import mindspore.dataset as ds
import numpy as np


def rows():
    yield (np.array(0),)
    yield (np.array(1),)
    time.sleep(3600)


for row in ds.GeneratorDataset(rows, ["x"]).create_tuple_iterator(num_epochs=1, output_numpy=True):
    print(int(row[0]), flush=True)
