"""The converters to MindRecord, on tiny files in each source's format."""

import gzip
import io
import pickle
import struct
from pathlib import Path

import numpy as np
from mindspore import mindrecord
from PIL import Image
from stand_ins import using

from mscompat import case
from observing import files_left, outcome

STEP = 50  # pixels are multiples of this, so that JPEG's losses can be rounded away


def store(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content)


def pictures(count, channels, side):
    """Channels first. Each has four flat quarters."""
    quarters = np.random.RandomState(count).randint(1, 5, (count, channels, 2, 2)) * STEP
    return quarters.repeat(side // 2, 2).repeat(side // 2, 3).astype(np.uint8)


def corners(encoded):
    image = Image.open(io.BytesIO(encoded))
    pixels = np.asarray(image)[:: image.height - 1, :: image.width - 1]
    return image.format, image.size, (pixels / STEP).round().astype(int).tolist()


def contents(name):
    reader = mindrecord.FileReader(name, num_consumer=1)
    rows = [{**row, "data": corners(row["data"])} if "data" in row else row for row in reader.get_next()]
    indexed = mindrecord.MindPage(name, num_consumer=1).candidate_fields
    return {"schema": reader.schema(), "indexed": sorted(indexed), "rows": rows}


def cifar_batch(name, count, **labels):
    batch = {key.encode(): value for key, value in labels.items()}
    batch[b"data"] = pictures(count, 3, 32).reshape(count, -1)
    store(name, pickle.dumps(batch, protocol=3).replace(b"numpy._core", b"numpy.core"))  # as NumPy 1 wrote it


def convert_cifar10(labels):
    cifar_batch("in/data_batch_1", 3, labels=labels)
    cifar_batch("in/test_batch", 2, labels=[9, 0])
    using(mindrecord.Cifar10ToMR)("in", "out").transform(["label"])
    return contents("out"), contents("out_test")


@case(may_raise=AttributeError)
def cifar10():
    return convert_cifar10([3, 1, 4]), outcome(lambda: using(mindrecord.Cifar10ToMR)(".", "other").source)


@case(may_raise=(AttributeError, RuntimeError))
def cifar10_labels_as_a_range():
    return convert_cifar10(range(3))


@case(may_raise=AttributeError)
def cifar100():
    cifar_batch("in/train", 3, fine_labels=[30, 99, 4], coarse_labels=[0, 13, 0])
    cifar_batch("in/test", 2, fine_labels=[7, 8], coarse_labels=[7, 18])
    converter = using(mindrecord.Cifar100ToMR)("in", "out")
    converter.transform(["fine_label", "coarse_label"])
    return contents("out"), contents("out_test"), outcome(lambda: converter.transform("fine_label"))


def mnist_converter(**options):
    for part, digits in (("train", [5, 0, 4]), ("t10k", [7, 2])):
        count = len(digits)
        images = struct.pack(">4I", 2051, count, 28, 28) + pictures(count, 1, 28).tobytes()
        store(f"in/{part}-images-idx3-ubyte.gz", gzip.compress(images))
        labels = struct.pack(">2I", 2049, count) + bytes(digits)
        store(f"in/{part}-labels-idx1-ubyte.gz", gzip.compress(labels))
    return using(mindrecord.MnistToMR)("in", "out", **options)


@case
def mnist():
    mnist_converter(partition_number=2).transform()
    return files_left(), contents("out_train.mindrecord0"), contents("out_test.mindrecord1")


def csv_converter(destination, **options):
    store("in.csv", "id,score,passed,name\n1,0.5,True,na\u00efve\n2,-3,False,cat\n3,7.25,True,dog\n".encode())
    return using(mindrecord.CsvToMR)("in.csv", destination, **options)


@case
def csv():
    csv_converter("all").transform()
    csv_converter("some", columns_list=["name", "id"], partition_number=2).transform()
    return {
        "files": files_left(),
        "all columns": contents("all"),
        "some columns": contents("some0"),
        "absent column": outcome(csv_converter("none", columns_list=["age"]).transform),
    }


@case
def imagenet():
    """It writes through a worker process."""
    for name, content in {
        "n01/a.JPEG": b"one",
        "n01/b.png": b"two",
        "n02/c.jpg": b"3",
        "n02/d.jpg": b"",
    }.items():
        store(f"in/{name}", content)
    store("labels.txt", b"n02 0\nn01 1\nn03 2\n")
    mindrecord.ImageNetToMR("labels.txt", "in", "out").transform()
    return contents("out")


@case(each={"CsvToMR": lambda: csv_converter("out"), "MnistToMR": mnist_converter})
def what_a_converter_returns(make):
    result = make().transform()
    return result is None, result == mindrecord.SUCCESS


NEEDS = {
    "CsvToMR": lambda: using(mindrecord.CsvToMR, pandas=None)("in.csv", "out"),
    "MnistToMR": lambda: using(mindrecord.MnistToMR, cv2=None)("in", "out").transform(),
    "TFRecordToMR": lambda: using(mindrecord.TFRecordToMR, tensorflow=None)("in.tfrecord", "out", {}),
}


@case(each=NEEDS, may_raise=Exception)
def refusal_without_its_library(make):
    return type(make())
