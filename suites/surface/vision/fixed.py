"""Transforms that draw nothing: on each kind of image, called directly and in a pipeline."""

import mindspore as ms
import numpy as np
from mindspore.dataset import vision
from mindspore.dataset.vision import Border, ConvertMode, Inter, SliceMode
from pictures import mapped, picture, pil_picture, plain, unit_picture

from mscompat import case
from observing import outcome

CORNERS = [[0, 0], [4, 0], [4, 3], [0, 3]]
SKEWED = [[1, 0], [4, 1], [3, 3], [0, 2]]
MEAN, STD = [120.0, 110.0, 100.0], [60.0, 55.0, 50.0]

# Each row: the transform with its defaults, then with other arguments.
ON_ANY_IMAGE = {
    "AdjustBrightness": lambda: [vision.AdjustBrightness(1.37), vision.AdjustBrightness(0.41)],
    "AdjustContrast": lambda: [vision.AdjustContrast(1.63), vision.AdjustContrast(0.29)],
    "AdjustGamma": lambda: [vision.AdjustGamma(2.2), vision.AdjustGamma(0.5, gain=0.8)],
    "AdjustHue": lambda: [vision.AdjustHue(0.2), vision.AdjustHue(-0.35)],
    "AdjustSharpness": lambda: [vision.AdjustSharpness(1.83), vision.AdjustSharpness(0.21)],
    "Affine": lambda: [
        vision.Affine(25, [0.2, 0.0], 1.1, 10),
        vision.Affine(140, [0.0, -0.25], 0.8, [5, 15], Inter.BILINEAR, (1, 2, 3)),
    ],
    "AutoContrast": lambda: [vision.AutoContrast(), vision.AutoContrast(12.0, ignore=[67, 137])],
    "CenterCrop": lambda: [vision.CenterCrop(3), vision.CenterCrop((1, 2)), vision.CenterCrop((5, 6))],
    "Crop": lambda: [vision.Crop((1, 2), 2), vision.Crop((0, 1), (3, 4))],
    "Equalize": lambda: [vision.Equalize()],
    "Erase": lambda: [vision.Erase(1, 2, 2, 2), vision.Erase(2, 3, 4, 4, (1, 2, 3), inplace=True)],
    "GaussianBlur": lambda: [vision.GaussianBlur(3), vision.GaussianBlur((3, 5), (0.7, 2.0))],
    "HWC2CHW": lambda: [vision.HWC2CHW()],
    "HorizontalFlip": lambda: [vision.HorizontalFlip()],
    "Invert": lambda: [vision.Invert()],
    "Normalize": lambda: [
        vision.Normalize(MEAN, STD),
        vision.Normalize([100.0], [50.0]),
        vision.Normalize([*MEAN, 90.0], [*STD, 45.0], is_hwc=False),
    ],
    "NormalizePad": lambda: [vision.NormalizePad(MEAN, STD), vision.NormalizePad(MEAN, STD, "float16")],
    "Pad": lambda: [vision.Pad((1, 0)), vision.Pad((0, 1, 1, 0), (1, 2, 3))],
    "PadToSize": lambda: [vision.PadToSize((5, 6)), vision.PadToSize((5, 6), (1, 0), 0, Border.REFLECT)],
    "Perspective": lambda: [
        vision.Perspective(CORNERS, SKEWED),
        vision.Perspective(SKEWED, CORNERS, Inter.NEAREST),
    ],
    "Posterize": lambda: [vision.Posterize(3), vision.Posterize(0)],
    "Rescale": lambda: [vision.Rescale(1 / 255, -0.5), vision.Rescale(2, 3)],
    "Resize": lambda: [vision.Resize(3), vision.Resize((5, 7))],
    "ResizedCrop": lambda: [
        vision.ResizedCrop(1, 1, 3, 3, 4),
        vision.ResizedCrop(0, 1, 4, 4, (3, 5), Inter.BICUBIC),
    ],
    "Rotate": lambda: [
        vision.Rotate(35),
        vision.Rotate(90, expand=True),
        vision.Rotate(-20, Inter.BILINEAR, center=(1, 1), fill_value=(1, 2, 3)),
    ],
    "Solarize": lambda: [vision.Solarize(128), vision.Solarize((60, 140))],
    "ToTensor": lambda: [vision.ToTensor(), vision.ToTensor(np.float16), vision.ToTensor(ms.float64)],
    "ToType": lambda: [vision.ToType(np.int8), vision.ToType(ms.float16)],
    "VerticalFlip": lambda: [vision.VerticalFlip()],
}


def on_floats(transform):
    result = transform(unit_picture())
    # AdjustHue adds to single bytes of the floats, so on every release its values mean nothing.
    return (result.dtype, result.shape) if isinstance(transform, vision.AdjustHue) else result


@case(each=ON_ANY_IMAGE)
def on_arrays(make):
    usual, *others = make()
    image = picture()
    return {
        "uint8": usual(image),
        "other arguments": [transform(image) for transform in others],
        "input is intact": np.array_equal(image, picture()),
        "strided": usual(picture(1, (5, 4, 3)).transpose(1, 0, 2)),
        "float32": outcome(lambda: on_floats(usual)),
        "grey": outcome(lambda: usual(picture(2, (4, 5)))),
        "one channel": outcome(lambda: usual(picture(2, (4, 5, 1))).shape),
        "four channels": outcome(lambda: usual(picture(2, (4, 5, 4))).shape),
        "video": outcome(lambda: usual(picture(2, (2, 4, 5, 3))).shape),
        "list": outcome(lambda: usual(image.tolist()).shape),
        "pipeline": mapped(make()[0], [picture(3)]),
    }


@case(levels=1)  # its blend rounds by the instruction set
def saturation_on_arrays():
    return on_arrays(lambda: [vision.AdjustSaturation(1.73), vision.AdjustSaturation(0.0)])


@case
def in_half_precision():
    def observe(make):
        return outcome(lambda: np.ravel(make()[0](unit_picture().astype(np.float16)))[-6:])

    # HWC2CHW is left out: on 2.0.0 it segfaults.
    return {name: observe(make) for name, make in ON_ANY_IMAGE.items() if name != "HWC2CHW"}


# These have a second implementation, for PIL images.
ON_PIL_IMAGES = {
    "AdjustBrightness": lambda: [vision.AdjustBrightness(1.37)],
    "AdjustContrast": lambda: [vision.AdjustContrast(1.63)],
    "AdjustGamma": lambda: [vision.AdjustGamma(2.2), vision.AdjustGamma(0.5, gain=0.8)],
    "AdjustHue": lambda: [vision.AdjustHue(0.2), vision.AdjustHue(-0.35)],
    "AdjustSaturation": lambda: [vision.AdjustSaturation(1.73)],
    "AutoContrast": lambda: [vision.AutoContrast(), vision.AutoContrast(12.0, ignore=[67, 137])],
    "CenterCrop": lambda: [vision.CenterCrop(3), vision.CenterCrop((5, 6))],
    "Grayscale": lambda: [vision.Grayscale(), vision.Grayscale(3)],
    "Invert": lambda: [vision.Invert()],
    "Pad": lambda: [vision.Pad((1, 0)), vision.Pad((0, 1, 1, 0), (1, 2, 3))],
    "Resize": lambda: [vision.Resize(3), vision.Resize((3, 2), Inter.ANTIALIAS)],
    "ToNumpy": lambda: [vision.ToNumpy()],
    "ToPIL": lambda: [vision.ToPIL()],
    "ToTensor": lambda: [vision.ToTensor(), vision.ToTensor(np.float16)],
}


@case(each=ON_PIL_IMAGES)
def on_pil_images(make):
    usual, *others = make()
    image = pil_picture()
    return {
        "RGB": plain(usual(image)),
        "other arguments": [plain(transform(image)) for transform in others],
        "input is intact": np.array_equal(image, picture()),
        "grey": outcome(lambda: plain(usual(pil_picture(2, (4, 5))))),
        "RGBA": outcome(lambda: plain(usual(pil_picture(2, (4, 5, 4))))),
        "pipeline": mapped([vision.ToPIL(), make()[0]], [picture(3)]),
    }


@case
def equalize_on_a_pil_image():
    # PIL leaves an image of fewer than 256 pixels as it is.
    return plain(vision.Equalize()(pil_picture(0, (24, 24, 3))).crop((0, 0, 5, 4)))


@case(may_raise=AttributeError)
def perspective_on_a_pil_image():
    return plain(vision.Perspective(CORNERS, SKEWED, Inter.BICUBIC)(pil_picture()))


@case
def to_tensor_of_deep_pil_images():
    depths = np.array([[0, 255, 256], [1000, 40000, 65535]])
    images = {"1": depths > 255, "I": depths.astype(np.int32), "F": depths.astype(np.float32)}
    return {mode: vision.ToTensor()(vision.ToPIL()(image)) for mode, image in images.items()}


@case
def array_transforms_given_pil_images():
    transforms = [vision.HorizontalFlip(), vision.Normalize(MEAN, STD), vision.Crop((1, 2), 2)]
    return [plain(transform(pil_picture())) for transform in transforms]


SEVERAL_IMAGES = {
    "FiveCrop": lambda: [vision.FiveCrop(2), vision.FiveCrop((1, 3))],
    "TenCrop": lambda: [vision.TenCrop(2), vision.TenCrop((1, 2), use_vertical_flip=True)],
    "SlicePatches": lambda: [
        vision.SlicePatches(),
        vision.SlicePatches(2, 2, fill_value=7),
        vision.SlicePatches(3, 2, SliceMode.DROP),
    ],
}


@case(each=SEVERAL_IMAGES)
def into_several(make):
    return [plain(transform(pil_picture())) for transform in make()]


@case
def hsv_and_back():
    channels_last = unit_picture()
    batch = unit_picture(1, (2, 3, 2, 2))
    hsv = vision.RgbToHsv(is_hwc=True)(channels_last)
    return {
        "to HSV": hsv,
        "and back": vision.HsvToRgb(is_hwc=True)(hsv),
        "batch to HSV": vision.RgbToHsv()(batch),
        "batch to RGB": vision.HsvToRgb()(batch),
    }


@case
def linear_transformation():
    generator = np.random.RandomState(0)
    transform = vision.LinearTransformation(generator.uniform(0, 1, (12, 12)), generator.uniform(-1, 0, 12))
    image = unit_picture(0, (3, 2, 2))
    return {
        "direct": transform(image),
        "pipeline": mapped(transform, [image]),
        "wrong size": outcome(lambda: transform(unit_picture())),
    }


@case
def every_colour_conversion():
    def source(mode):
        layout = mode.name.split("_")[1].split("2")[0]
        return picture(0, (2, 2) if layout == "GRAY" else (2, 2, len(layout)))

    converted = {mode.name: vision.ConvertColor(mode)(source(mode)) for mode in ConvertMode}
    return {**converted, "float32": vision.ConvertColor(ConvertMode.COLOR_RGB2GRAY)(unit_picture())}


@case
def every_border():
    return {
        border.name: [
            plain(vision.Pad((2, 1), 7, border)(image(0, (3, 3)))) for image in (picture, pil_picture)
        ]
        for border in (Border.CONSTANT, Border.EDGE, Border.REFLECT, Border.SYMMETRIC)
    }


@case(
    each={"NEAREST": "NEAREST", "LINEAR": "LINEAR", "CUBIC": "CUBIC", "AREA": "AREA", "PILCUBIC": "PILCUBIC"}
)
def interpolation(name):
    mode = Inter[name]
    wide = picture(0, (9, 40, 3))  # wide enough for OpenCV's vector code
    return {
        "smaller": vision.Resize((2, 17), mode)(wide),
        "larger": vision.Resize((5, 7), mode)(picture()),
        # PILCUBIC takes floats for bytes, and leaves most of its result unwritten.
        "float32": None if name == "PILCUBIC" else vision.Resize((3, 3), mode)(unit_picture()),
        "PIL": outcome(lambda: plain(vision.Resize((3, 3), mode)(pil_picture()))),
        "Rotate": outcome(lambda: vision.Rotate(35, mode)(picture())),
        "Affine": outcome(lambda: vision.Affine(25, [0.2, 0.0], 1.1, 10, mode)(picture())),
    }


@case(may_raise=AttributeError)
def on_the_cpu_by_name():
    movable = (
        *("AdjustBrightness", "AdjustContrast", "AdjustHue", "AdjustSharpness", "Affine"),
        *(
            "AutoContrast",
            "Crop",
            "Equalize",
            "Erase",
            "GaussianBlur",
            "HorizontalFlip",
            "Invert",
            "Normalize",
        ),
        *("Pad", "Perspective", "Posterize", "Resize", "ResizedCrop", "Rotate", "Solarize", "VerticalFlip"),
    )
    makers = {name: lambda name=name: ON_ANY_IMAGE[name]()[0] for name in movable}
    makers["AdjustSaturation"] = lambda: vision.AdjustSaturation(1.73)
    makers["ConvertColor"] = lambda: vision.ConvertColor(ConvertMode.COLOR_RGB2BGR)

    def observe(make):
        transform = make()
        return {
            "returns itself": transform.device("CPU") is transform,
            "as without": np.array_equal(transform(picture()), make()(picture())),
            "GPU": outcome(lambda: make().device("GPU").device_target),
        }

    return {name: observe(make) for name, make in makers.items()}


@case
def attributes_set_after_the_first_call():
    transform = vision.AdjustBrightness(0.5)
    first = transform(picture())
    transform.brightness_factor = 1.5
    return {"first": first, "second": transform(picture())}
