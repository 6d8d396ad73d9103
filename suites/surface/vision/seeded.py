"""Random transforms under a seed: call by call, epoch by epoch and worker by worker."""

import mindspore.dataset as ds
import numpy as np
from mindspore.dataset import vision
from mindspore.dataset.vision import AutoAugmentPolicy, Border, ImageBatchFormat, Inter
from pictures import encoded, mapped, picture, pil_picture, plain, unit_picture

from mscompat import case

# Each row: the transform with its defaults, and with other arguments.
ON_ARRAYS = {
    "AutoAugment": lambda: [
        vision.AutoAugment(),
        vision.AutoAugment(AutoAugmentPolicy.SVHN, Inter.BILINEAR, 9),
    ],
    "CutOut": lambda: [vision.CutOut(2), vision.CutOut(1, num_patches=3, is_hwc=False)],
    "RandAugment": lambda: [vision.RandAugment(), vision.RandAugment(3, 4, 7, Inter.BILINEAR, (1, 2, 3))],
    "RandomAdjustSharpness": lambda: [
        vision.RandomAdjustSharpness(1.83),
        vision.RandomAdjustSharpness(0.2, 0.9),
    ],
    "RandomAffine": lambda: [
        vision.RandomAffine(60),
        vision.RandomAffine((10, 40), (-0.3, 0.3, -0.3, 0.3), (0.7, 1.3), (-9, 9, -5, 5), Inter.BILINEAR, 7),
    ],
    "RandomAutoContrast": lambda: [vision.RandomAutoContrast(), vision.RandomAutoContrast(12.0, 67, 0.9)],
    "RandomColor": lambda: [vision.RandomColor(), vision.RandomColor((0.0, 0.5))],
    "RandomColorAdjust": lambda: [
        vision.RandomColorAdjust(0.4),
        vision.RandomColorAdjust((0.5, 1.2), 0.4, 0.4, 0.2),
    ],
    "RandomCrop": lambda: [vision.RandomCrop(2), vision.RandomCrop((6, 3), (1, 0), True, 0, Border.EDGE)],
    "RandomEqualize": lambda: [vision.RandomEqualize(), vision.RandomEqualize(0.9)],
    "RandomHorizontalFlip": lambda: [vision.RandomHorizontalFlip(), vision.RandomHorizontalFlip(0.9)],
    "RandomInvert": lambda: [vision.RandomInvert(), vision.RandomInvert(0.9)],
    "RandomLighting": lambda: [vision.RandomLighting(), vision.RandomLighting(0.8)],
    "RandomPosterize": lambda: [vision.RandomPosterize((1, 6)), vision.RandomPosterize(3)],
    "RandomResize": lambda: [vision.RandomResize(3), vision.RandomResize((2, 6))],
    "RandomResizedCrop": lambda: [
        vision.RandomResizedCrop(3),
        vision.RandomResizedCrop((2, 4), (0.3, 0.6), (0.5, 2.0), Inter.NEAREST, 2),
    ],
    "RandomRotation": lambda: [
        vision.RandomRotation(70),
        vision.RandomRotation((20, 60), Inter.BILINEAR, False, (1, 1), 7),
    ],
    "RandomSelectSubpolicy": lambda: [
        vision.RandomSelectSubpolicy([[(vision.Invert(), 0.5)], [(vision.VerticalFlip(), 1.0)]]),
        vision.RandomSelectSubpolicy([[(vision.RandomCrop(3), 1.0), (vision.Invert(), 0.5)]]),
    ],
    "RandomSharpness": lambda: [vision.RandomSharpness(), vision.RandomSharpness((2.0, 4.0))],
    "RandomSolarize": lambda: [vision.RandomSolarize(), vision.RandomSolarize((60, 140))],
    "RandomVerticalFlip": lambda: [vision.RandomVerticalFlip(), vision.RandomVerticalFlip(0.9)],
    "TrivialAugmentWide": lambda: [
        vision.TrivialAugmentWide(),
        vision.TrivialAugmentWide(5, Inter.BILINEAR, 9),
    ],
    "UniformAugment": lambda: [
        vision.UniformAugment([vision.Invert(), vision.VerticalFlip(), vision.HorizontalFlip()]),
        vision.UniformAugment([vision.Posterize(2), vision.RandomCrop(3)], num_ops=1),
    ],
}


@case(each=ON_ARRAYS)
def in_a_pipeline(make):
    ds.config.set_seed(11)
    usual, other = make()
    return {
        "two epochs": mapped(usual, [picture()] * 3, epochs=2),
        "other arguments": mapped(other, [picture(1)] * 3),
    }


@case(each=ON_ARRAYS)
def called_directly(make):
    ds.config.set_seed(11)
    transform, image = make()[0], picture()
    return {
        "calls": [transform(image) for _ in range(5)],
        "input is intact": np.array_equal(image, picture()),
    }


ON_PIL_IMAGES = {
    "RandomAffine": lambda: vision.RandomAffine(60, (0.2, 0.2), (0.7, 1.3), 9, Inter.BILINEAR),
    "RandomColor": lambda: vision.RandomColor(),
    "RandomColorAdjust": lambda: vision.RandomColorAdjust(0.4, 0.4, 0.4, 0.2),
    "RandomCrop": lambda: vision.RandomCrop((5, 3), (1, 0), True, 7),
    "RandomGrayscale": lambda: vision.RandomGrayscale(0.5),
    "RandomHorizontalFlip": lambda: vision.RandomHorizontalFlip(),
    "RandomLighting": lambda: vision.RandomLighting(0.8),
    "RandomResizedCrop": lambda: vision.RandomResizedCrop(3),
    "RandomRotation": lambda: vision.RandomRotation(70, fill_value=7),
    "RandomSharpness": lambda: vision.RandomSharpness(),
    "RandomVerticalFlip": lambda: vision.RandomVerticalFlip(),
    "UniformAugment": lambda: vision.UniformAugment([vision.Invert(), vision.Grayscale(3)], 1),
}


@case(each=ON_PIL_IMAGES)
def on_pil_images(make):
    ds.config.set_seed(11)
    transform = make()
    return {
        "calls": [plain(transform(pil_picture())) for _ in range(4)],
        "two epochs": mapped([vision.ToPIL(), make()], [picture(1)] * 2, epochs=2),
    }


@case(may_raise=AttributeError)
def random_perspective():
    ds.config.set_seed(11)
    transforms = [vision.RandomPerspective(), vision.RandomPerspective(0.9, 1.0, Inter.BILINEAR)]
    return [plain(transform(pil_picture(0, (7, 8)))) for transform in transforms for _ in range(3)]


@case
def random_erasing():
    ds.config.set_seed(11)
    image, edited = unit_picture(0, (3, 4, 5)), unit_picture(0, (3, 4, 5))
    usual = vision.RandomErasing()
    return {
        "calls": [usual(image) for _ in range(3)],
        "noise": vision.RandomErasing(1.0, value="random")(image),
        "input is intact": np.array_equal(image, unit_picture(0, (3, 4, 5))),
        "returns its input": vision.RandomErasing(1.0, value=(1, 2, 3), inplace=True)(edited) is edited,
        "edited in place": edited,
    }


@case
def crop_decode_resize():
    ds.config.set_seed(11)
    image = picture(0, (16, 16, 3))
    files = [encoded(image, "JPEG", subsampling=0), encoded(image, "PNG")]
    return {
        "fused": mapped(vision.RandomCropDecodeResize(3), files, epochs=2),
        "in two steps": mapped([vision.Decode(), vision.RandomResizedCrop(3)], files, epochs=2),
    }


WITH_BOXES = {
    "BoundingBoxAugment": lambda: vision.BoundingBoxAugment(vision.Invert(), 0.5),
    "RandomCropWithBBox": lambda: vision.RandomCropWithBBox((3, 4), padding=1),
    "RandomHorizontalFlipWithBBox": lambda: vision.RandomHorizontalFlipWithBBox(),
    "RandomResizeWithBBox": lambda: vision.RandomResizeWithBBox((3, 4)),
    "RandomResizedCropWithBBox": lambda: vision.RandomResizedCropWithBBox((3, 4), (0.4, 0.9)),
    "RandomVerticalFlipWithBBox": lambda: vision.RandomVerticalFlipWithBBox(),
    "ResizeWithBBox": lambda: vision.ResizeWithBBox(3),
}


def boxes():
    return np.array([[0, 0, 2, 3, 7], [2, 1, 3, 2, 8]], np.float32)


@case(each=WITH_BOXES)
def with_boxes(make):
    ds.config.set_seed(11)
    return mapped(make(), [picture()] * 3, [boxes()] * 3, epochs=2)


@case
def arguments_after_a_direct_call():
    def afterwards(transform, *arguments):
        transform(*arguments)
        return arguments

    ds.config.set_seed(11)
    batch = unit_picture(0, (3, 2, 2, 1))
    return {
        "ResizeWithBBox": afterwards(vision.ResizeWithBBox(8), picture(), boxes())[1],
        "flip": afterwards(vision.RandomHorizontalFlipWithBBox(1.0), picture(), boxes())[1],
        "BoundingBoxAugment": afterwards(vision.BoundingBoxAugment(vision.Invert(), 1.0), picture(), boxes())[
            0
        ],
        "MixUpBatch": afterwards(vision.MixUpBatch(), batch, np.eye(3, dtype=np.float32)),
    }


MIXING = {
    "CutMixBatch": lambda: [
        vision.CutMixBatch(ImageBatchFormat.NHWC),
        vision.CutMixBatch(ImageBatchFormat.NCHW, 2.0, 0.5),
    ],
    "MixUp": lambda: [vision.MixUp(3, 0.7), vision.MixUp(3, 2.0, is_single=False)],
    "MixUpBatch": lambda: [vision.MixUpBatch(), vision.MixUpBatch(0.4)],
}


@case(each=MIXING)
def mixed_batches(make):
    ds.config.set_seed(11)
    images, labels = unit_picture(0, (3, 3, 2, 3)), np.eye(3, dtype=np.float32)
    return [mapped(transform, [images] * 2, [labels] * 2, epochs=2) for transform in make()]


def positions():
    """An image whose pixels say where they are, so that a crop of one shows what was drawn."""
    return np.arange(100, dtype=np.uint8).reshape(10, 10)


def drawn(crops):
    return [crop.item() for crop in crops]


@case
def two_threads():
    ds.config.set_seed(11)
    return drawn(mapped(vision.RandomCrop(1), [positions()] * 6, epochs=2, workers=2))


@case
def one_draw_for_an_image_and_its_mask():
    ds.config.set_seed(11)
    return [drawn(row) for row in mapped(vision.RandomCrop(1), [positions()] * 4, [positions() + 100] * 4)]


@case
def two_transforms_called_in_turn():
    ds.config.set_seed(11)
    first, second = vision.RandomCrop(1), vision.RandomCrop(1)
    return [drawn([first(positions()), second(positions())]) for _ in range(4)]


@case
def made_anew_for_each_call():
    ds.config.set_seed(11)
    return drawn(vision.RandomCrop(1)(positions()) for _ in range(4))


@case
def seeded_again_between_calls():
    def after_seeding(seed):
        ds.config.set_seed(seed)
        return vision.RandomCrop(1)(positions()).item()

    return [after_seeding(seed) for seed in (11, 12, 11)]


@case
def called_inside_a_mapped_function():
    ds.config.set_seed(11)
    crop = vision.RandomCrop(1)
    return drawn(mapped(lambda image: crop(image), [positions()] * 4, epochs=2))


@case
def in_worker_processes():
    ds.config.set_seed(11)
    operations = [lambda image: image + 100, vision.RandomCrop(1)]
    return drawn(mapped(operations, [positions()] * 6, workers=2, python_multiprocessing=True))
