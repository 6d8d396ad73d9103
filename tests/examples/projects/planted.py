"""`planted.py KIND SCRIPT [ARGS]` runs SCRIPT with one fault in its package, unless MindSpore is 2.7.0."""

import argparse
import runpy
import sys
from functools import partial, partialmethod
from importlib.metadata import version
from pathlib import Path


def after_init(cell, change):
    original = cell.__init__

    def init(self, *args, **kwargs):
        original(self, *args, **kwargs)
        change(self)

    cell.__init__ = init


def mindcv_loader():
    """The images are normalised with a mean that is 1% too high."""
    from mindcv.data import transforms_factory as factory
    from mindcv.data.constants import IMAGENET_DEFAULT_MEAN

    mean = [1.01 * value for value in IMAGENET_DEFAULT_MEAN]
    factory.transforms_imagenet_train = partial(factory.transforms_imagenet_train, mean=mean)
    factory.transforms_imagenet_eval = partial(factory.transforms_imagenet_eval, mean=mean)


def mindcv_layer():
    """ResNet's stem pools by average."""
    from mindcv.models.resnet import ResNet
    from mindspore import nn

    after_init(ResNet, lambda net: setattr(net, "max_pool", nn.AvgPool2d(3, 2, "same")))


def mindcv_postprocessing():
    """The top-5 accuracy is a top-4 accuracy."""
    import mindcv.utils
    from mindspore import train

    original = mindcv.utils.get_metrics
    wrong = {"Top_5_Accuracy": train.TopKCategoricalAccuracy(4)}
    mindcv.utils.get_metrics = lambda classes: {**original(classes), **wrong}


def mindyolo_loader():
    """The pixels are divided by 256, not 255."""
    from mindyolo.data import COCODataset

    COCODataset.image_norm = partialmethod(COCODataset.image_norm, scale=256.0)


def mindyolo_layer():
    """The SPPF block pools by average."""
    from mindspore import nn
    from mindyolo.models.layers import SPPF

    after_init(SPPF, lambda block: setattr(block, "m", nn.AvgPool2d(block.m.kernel_size, 1, "same")))


def mindyolo_postprocessing():
    """NMS keeps no box."""
    from mindyolo.utils import metrics

    original = metrics._nms
    metrics._nms = lambda *args: original(*args)[:0]


FAULTS = {
    "loader": {"mindcv": mindcv_loader, "mindyolo": mindyolo_loader},
    "layer": {"mindcv": mindcv_layer, "mindyolo": mindyolo_layer},
    "postprocessing": {"mindcv": mindcv_postprocessing, "mindyolo": mindyolo_postprocessing},
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("kind", choices=FAULTS)
parser.add_argument("script", help="its name starts with mindcv_ or mindyolo_")
parser.add_argument("arguments", nargs=argparse.REMAINDER)
args = parser.parse_args()
plant = FAULTS[args.kind].get(Path(args.script).name.partition("_")[0])
if plant is None:
    parser.error("the script's name must start with mindcv_ or mindyolo_")
if version("mindspore") != "2.7.0":
    plant()
sys.argv = [args.script, *args.arguments]
runpy.run_path(args.script, run_name="__main__")
