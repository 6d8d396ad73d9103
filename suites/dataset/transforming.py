"""Common transforms, and the modules that hold them."""

import importlib

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore.dataset import transforms, vision

from mscompat import case
from pipelines import column


def image():
    return np.random.RandomState(0).randint(0, 256, (4, 4, 3)).astype(np.uint8)


ON_IMAGES = {
    "center_crop": lambda: vision.CenterCrop(2),
    "hwc2chw": lambda: vision.HWC2CHW(),
    "normalize": lambda: vision.Normalize([120.0, 110.0, 100.0], [60.0, 55.0, 50.0]),
    "resize_nearest": lambda: vision.Resize((2, 3), vision.Inter.NEAREST),
    "to_tensor": lambda: vision.ToTensor(),
}
ON_LABELS = {
    "one_hot": lambda: transforms.OneHot(4, 0.1),
    "pad_end": lambda: transforms.PadEnd([5], 9),
    "type_cast": lambda: transforms.TypeCast(ms.float16),
}


@case(each=ON_IMAGES)
def image_through(make_transform):
    return make_transform()(image())


@case(each=ON_LABELS)
def labels_through(make_transform):
    return make_transform()(np.array([0, 3, 1], np.int32))


@case
def seeded_random_flips():
    ds.config.set_seed(2)
    data = ds.NumpySlicesDataset(
        {"x": np.tile(np.array([[[0], [1]]], np.uint8), (8, 1, 1, 1))}, shuffle=False
    )
    flipped = data.map(vision.RandomHorizontalFlip(0.5), "x", num_parallel_workers=1)
    return [np.ravel(row)[0].item() for row in column(flipped)]


@case(may_raise=ImportError)
def legacy_c_transforms():
    legacy = importlib.import_module("mindspore.dataset.vision.c_transforms")
    return legacy.Resize((2, 2))(np.zeros((4, 4, 3), np.uint8))


@case(may_raise=ImportError)
def legacy_py_transforms():
    return importlib.import_module("mindspore.dataset.vision.py_transforms").HWC2CHW()(image())
