"""Vision sources that keep many images in one file."""

import io
import struct

import mindspore.dataset as ds
import numpy as np
from media import mat, noise
from survey import Source, contents, lines, write

from mscompat import case
from observing import outcome
from pipelines import rows


def idx(array):
    kind = {1: 0x08, 4: 0x0C}[array.itemsize]
    return struct.pack(f">HBB{array.ndim}I", 0, kind, array.ndim, *array.shape) + array.tobytes()


def mnist(train="train", test="t10k"):
    files = {}
    for count, part in ((3, train), (2, test)):
        files[f"{part}-images-idx3-ubyte"] = idx(noise(count, count, 28, 28))
        files[f"{part}-labels-idx1-ubyte"] = idx(noise(count, count) % 10)
    return files


def emnist():
    return {
        **mnist("emnist-digits-train", "emnist-digits-test"),
        **mnist("emnist-letters-test", "emnist-letters-train"),
    }


def qmnist():
    files = {}
    for count, part in ((3, "qmnist-train"), (2, "qmnist-test"), (1, "xnist")):
        files[f"{part}-images-idx3-ubyte"] = idx(noise(count, count, 28, 28))
        files[f"{part}-labels-idx2-int"] = idx((noise(count, count, 8) % 10).astype(">i4"))
    return files


def stl10():
    counts = {"train": 3, "test": 2, "unlabeled": 1}
    files = {f"{part}_X.bin": noise(count, count, 3, 96, 96).tobytes() for part, count in counts.items()}
    return {**files, "train_y.bin": bytes([1, 10, 4]), "test_y.bin": bytes([7, 2])}


def svhn():
    labels = {"train": [10, 3], "test": [1, 9], "extra": [5, 10]}  # 10 stands for the digit 0
    return {
        f"{part}_32x32.mat": mat(X=noise(seed, 32, 32, 3, 2), y=np.array(labels[part], np.uint8)[:, None])
        for seed, part in enumerate(labels)
    }


def semeion():
    def line(n):
        pixels = [f"{pixel % 2}.0000" for pixel in noise(n, 256)]
        return " ".join([*pixels, *map(str, np.eye(10, dtype=int)[2 * n]), ""])

    return {"semeion.data": lines(*map(line, range(5)))}


def usps():
    def line(n):
        return f"{n} " + "".join(f"{at}:{pixel / 128 - 1:.6f} " for at, pixel in enumerate(noise(n, 256), 1))

    return {"usps": lines(*map(line, (1, 2, 10))), "usps.t": lines(*map(line, (4, 5)))}


def photo_tour():
    from PIL import Image

    sheet = io.BytesIO()
    Image.fromarray(noise(0, 64, 1024)).save(sheet, "BMP")  # the first row of 64 by 64 patches
    return {
        "liberty/patches0000.bmp": sheet.getvalue(),
        "liberty/info.txt": lines("0 0", "0 0", "1 0", "1 0", "2 0"),
        "liberty/m50_100000_100000_0.txt": lines("0 0 0 1 0 0 0", "2 1 0 4 2 0 0"),
    }


TRAIN, TEST = {"usage": "train"}, {"usage": "test"}
SOURCES = {
    "MnistDataset": Source("MnistDataset", mnist, TRAIN, TEST),
    "FashionMnistDataset": Source("FashionMnistDataset", mnist, TEST),
    "KMnistDataset": Source("KMnistDataset", mnist, TRAIN),
    "EMnistDataset": Source("EMnistDataset", emnist, TEST, {"name": "letters", **TEST}, name="digits"),
    "QMnistDataset": Source("QMnistDataset", qmnist, {"usage": "nist"}, {"compat": False, **TEST}),
    "STL10Dataset": Source("STL10Dataset", stl10, TEST, {"usage": "train+unlabeled"}),
    "SVHNDataset": Source("SVHNDataset", svhn, {"usage": "extra"}),
    "SemeionDataset": Source("SemeionDataset", semeion),
    "USPSDataset": Source("USPSDataset", usps, TEST),
    "PhotoTourDataset": Source("PhotoTourDataset", photo_tour, TEST, name="liberty"),
    "FakeImageDataset": Source(
        "FakeImageDataset", dict, {"base_seed": 7, "num_classes": 3}, num_images=5, image_size=(2, 3, 3)
    ),
}


@case(each=SOURCES)
def read(source):
    return source.survey()


CIFAR = {
    "Cifar10Dataset": ("Cifar10Dataset", "test_batch.bin", [10]),
    "Cifar100Dataset": ("Cifar100Dataset", "test.bin", [20, 100]),
}


@case(each=CIFAR)
def read_a_full_batch_file(row):
    """These readers insist on 10,000 records and load them all, so they get fewer questions."""
    name, file, class_counts = row
    records = np.tile(noise(0, 100, len(class_counts) + 3072), (100, 1))
    records[:, : len(class_counts)] = np.arange(10_000)[:, None] // 7 % class_counts
    write({file: records.tobytes()})
    ds.config.set_seed(3)
    source = Source(name, usage="test")
    shard = source.open(num_shards=3, shard_id=2, num_samples=4)
    found = {"shuffled shard": contents(shard), "columns": shard.get_col_names()}
    found["size"] = source.open().get_dataset_size()
    found["absent usage"] = outcome(lambda: rows(source.open(usage="train")))
    write({file: records[:7].tobytes()})
    return {**found, "short file": outcome(lambda: len(rows(source.open())))}
