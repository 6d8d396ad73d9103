"""The type of error that each bad argument of a vision transform gets."""

from mindspore.dataset import vision
from mindspore.dataset.vision import Inter
from pictures import picture, pil_picture, unit_picture

from mscompat import case
from observing import outcome

BAD_ARGUMENTS = {
    "colours": {
        "negative brightness": lambda: vision.AdjustBrightness(-1),
        "negative gamma": lambda: vision.AdjustGamma(-1),
        "hue past half a turn": lambda: vision.AdjustHue(0.6),
        "cutoff of half": lambda: vision.AutoContrast(50.0),
        "two grey channels": lambda: vision.Grayscale(2),
        "zero deviation": lambda: vision.Normalize([1.0], [0.0]),
        "uneven statistics": lambda: vision.Normalize([1.0, 2.0], [1.0]),
        "padded type": lambda: vision.NormalizePad([1.0], [1.0], "int8"),
        "nine bits": lambda: vision.Posterize(9),
        "reversed thresholds": lambda: vision.Solarize((9, 1)),
    },
    "geometry": {
        "crop past the edge": lambda: vision.Crop((3, 3), 4),
        "even kernel": lambda: vision.GaussianBlur(2),
        "three paddings": lambda: vision.Pad((1, 2, 3)),
        "negative padding": lambda: vision.Pad(-1),
        "fraction of padding": lambda: vision.Pad(1.0),
        "padded smaller": lambda: vision.PadToSize(2),
        "three corners": lambda: vision.Perspective([[0, 0]] * 3, [[1, 1]] * 3),
        "size zero": lambda: vision.Resize(0),
        "antialiased array": lambda: vision.Resize(2, Inter.ANTIALIAS),
        "mode as a number": lambda: vision.Resize(2, 2),
        "more patches than pixels": lambda: vision.SlicePatches(9, 9),
        "array for PIL only": lambda: vision.FiveCrop(2),
    },
    "randomness": {
        "probability": lambda: vision.RandomHorizontalFlip(1.5),
        "crop too large": lambda: vision.RandomCrop(9),
        "reversed scale": lambda: vision.RandomResizedCrop(2, (0.9, 0.1)),
        "magnitude past the bins": lambda: vision.RandAugment(magnitude=31),
        "no policy": lambda: vision.RandomSelectSubpolicy([]),
        "more than there are": lambda: vision.UniformAugment([vision.Invert()], 2),
        "hole too large": lambda: vision.CutOut(9),
        "no boxes": lambda: vision.ResizeWithBBox(2),
    },
}


@case(each=BAD_ARGUMENTS)
def bad_arguments_of(makers):
    return {name: outcome(lambda make=make: make()(picture()).shape) for name, make in makers.items()}


@case(each={"negative": (-30, 0), "past half a turn": (250, 0), "wide shear": (0, 340)}, may_raise=ValueError)
def affine_angle(angles):
    degrees, shear = angles
    return vision.Affine(degrees, [0, 0], 1, shear)(picture())


@case(may_raise=TypeError)
def erase_with_a_fraction():
    return vision.Erase(1, 2, 2, 2, 0.25)(unit_picture())


@case
def erase_floats_with_an_integer():
    return {
        value: outcome(lambda value=value: vision.Erase(1, 2, 2, 2, value)(unit_picture()))
        for value in (1, 200)
    }


@case
def area_of_a_pil_image_is_refused():
    return outcome(lambda: vision.RandomResizedCrop(2, interpolation=Inter.AREA)(pil_picture()).size)
