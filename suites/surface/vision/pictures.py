"""Tiny images, and ways to send them through a transform."""

import io

import mindspore.dataset as ds
import numpy as np
from PIL import Image


def picture(seed=0, shape=(4, 5, 3)):
    """Noise that stays clear of black and white, so that stretching its contrast shows."""
    return np.random.RandomState(seed).randint(20, 230, shape).astype(np.uint8)


def unit_picture(seed=0, shape=(4, 5, 3)):
    return (picture(seed, shape) / 255).astype(np.float32)


def pil_picture(seed=0, shape=(4, 5, 3)):
    return Image.fromarray(picture(seed, shape))


def encoded(image, file_format, **options):
    buffer = io.BytesIO()
    Image.fromarray(image).save(buffer, file_format, **options)
    return np.frombuffer(buffer.getvalue(), np.uint8)


def plain(result):
    """A transform's result, with PIL images as data that still says that they were."""
    if isinstance(result, Image.Image):
        return {"PIL": result.mode, "pixels": np.array(result)}
    if isinstance(result, tuple):
        return tuple(plain(part) for part in result)
    return result


def mapped(operations, *columns, epochs=1, workers=1, **options):
    """The rows of all epochs through `map`, which is given every column."""
    names = [f"column{index}" for index in range(len(columns))]

    def copies():  # some transforms work in place, and some releases would let that reach the source
        return (tuple(np.array(value) for value in row) for row in zip(*columns))

    data = ds.GeneratorDataset(copies, names, shuffle=False)
    data = data.map(operations, names, num_parallel_workers=workers, **options)
    iterator = data.create_tuple_iterator(num_epochs=epochs, output_numpy=True)
    return [row if len(row) > 1 else row[0] for _ in range(epochs) for row in iterator]
