"""Decoding, encoding, reading and writing images."""

import io
import stat
from pathlib import Path

import mindspore as ms
import numpy as np
from mindspore.dataset import vision
from mindspore.dataset.vision import ImageReadMode
from pictures import encoded, mapped, picture, pil_picture, plain
from PIL import Image

from mscompat import case
from observing import files_left, outcome

EXIF_ORIENTATION, QUARTER_TURN = 274, 6


def turned_jpeg():
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = QUARTER_TURN
    return encoded(picture(), "JPEG", exif=exif.tobytes())


FILES = {
    "JPEG": lambda: encoded(picture(), "JPEG"),
    "grey JPEG": lambda: encoded(picture(0, (4, 5)), "JPEG"),
    "turned JPEG": turned_jpeg,
    "PNG": lambda: encoded(picture(), "PNG"),
    "PNG with alpha": lambda: encoded(picture(0, (4, 5, 4)), "PNG"),
    "16-bit PNG": lambda: encoded(picture(0, (4, 5)).astype(np.uint16) * 200, "PNG"),
    "BMP": lambda: encoded(picture(), "BMP"),
    "TIFF": lambda: encoded(picture(), "TIFF"),
}


@case(each=FILES)
def decoded(make):
    contents = make()
    Path("image").write_bytes(contents.tobytes())
    modes = (ImageReadMode.GRAYSCALE, ImageReadMode.COLOR)
    return {
        "Decode": vision.Decode()(contents),
        "from bytes": vision.Decode()(contents.tobytes()).shape,
        "to PIL": plain(vision.Decode(to_pil=True)(contents)),
        "pipeline": mapped(vision.Decode(), [contents]),
        "read_image": vision.read_image("image"),
        **{mode.name: vision.read_image("image", mode) for mode in modes},
    }


@case(may_raise=AttributeError)
def decoded_on_the_cpu_by_name():
    return vision.Decode().device("CPU")(encoded(picture(), "PNG"))


@case
def damaged_files_are_refused():
    jpeg, png = encoded(picture(0, (32, 32, 3)), "JPEG"), encoded(picture(), "PNG")
    damaged = {"text": np.frombuffer(b"no image at all", np.uint8), "JPEG": jpeg[:-200], "PNG": png[:-40]}
    return {
        name: [
            outcome(lambda t=transform, c=contents: np.shape(t(c)))
            for transform in (vision.Decode(), vision.Decode(True))
        ]
        for name, contents in damaged.items()
    }


def pixels_of(contents):
    with Image.open(io.BytesIO(bytes(contents))) as image:
        return {"format": image.format, **plain(image)}


ENCODERS = {
    "encode_jpeg": lambda image, *level: vision.encode_jpeg(image, *level),
    "encode_png": lambda image, *level: vision.encode_png(image, *level),
}


@case(each=ENCODERS)
def encoded_by(encode):
    usual = encode(picture())
    return {
        "layout": (usual.dtype, usual.shape),
        "default": pixels_of(usual),
        "level 9": pixels_of(encode(picture(), 9)),
        "grey": pixels_of(encode(picture(0, (4, 5)))),
        "Tensor": pixels_of(encode(ms.Tensor(picture(1)))),
        "float32": outcome(lambda: encode(picture().astype(np.float32))),
        "level 101": outcome(lambda: encode(picture(), 101)),
    }


WRITERS = {
    "write_jpeg": lambda *arguments: vision.write_jpeg(*arguments),
    "write_png": lambda *arguments: vision.write_png(*arguments),
}


@case(each=WRITERS)
def written_by(write):
    returned = write("./image", picture(1))
    write("./image", picture())
    write("./level 9", picture(), 9)
    return {
        "returns": returned,
        "overwritten": pixels_of(Path("image").read_bytes()),
        "level 9": pixels_of(Path("level 9").read_bytes()),
        "others may read": bool(Path("image").stat().st_mode & stat.S_IROTH),
        "bare name": outcome(lambda: write("bare", picture())),
        "no folder": outcome(lambda: write("missing/image", picture())),
        "files": files_left(),
    }


@case
def bytes_written_and_read():
    vision.write_file("./data", np.arange(9, dtype=np.uint8))
    vision.write_file("./data", np.arange(250, 255, dtype=np.uint8))
    vision.write_file("./empty", np.zeros(0, np.uint8))
    return {
        "on disk": Path("data").read_bytes(),
        "read": vision.read_file("data"),
        "empty": outcome(lambda: vision.read_file("empty")),
        "missing": outcome(lambda: vision.read_file("missing")),
        "Path": outcome(lambda: vision.read_file(Path("data"))),
        "int32": outcome(lambda: vision.write_file("./wide", np.arange(3, dtype=np.int32))),
        "files": files_left(),
    }


@case
def size_and_channels():
    images = {
        "array": picture(),
        "grey array": picture(0, (4, 5)),
        "video": picture(0, (2, 4, 5, 3)),
        "PIL": pil_picture(0, (4, 5, 4)),
    }
    return {
        name: (vision.get_image_size(image), vision.get_image_num_channels(image))
        for name, image in images.items()
    }
