"""Prints the batches of mindcv's loader with augment splits."""

import mindspore.dataset as ds
import numpy as np
from mindcv.data import create_loader

rows = ds.NumpySlicesDataset((np.ones((4, 3, 2, 2), "f"), np.arange(4)), ["image", "label"], shuffle=False)
stages = tuple([lambda image: image + 1] for _ in range(3))
loader = create_loader(rows, 2, is_training=True, transform=stages, separate=True, num_parallel_workers=1)
for image, label in loader.create_tuple_iterator(num_epochs=1, output_numpy=True):
    print(image.mean(axis=(1, 2, 3)).tolist(), label.tolist())
