"""Trains mindcv's ResNet-18 for six steps on generated images, then evaluates it."""

from pathlib import Path

import mindspore as ms
import numpy as np
from mindcv.data import create_dataset, create_loader, create_transforms
from mindcv.loss import create_loss
from mindcv.models import create_model
from mindcv.optim import create_optimizer
from PIL import Image

COLOURS = {"red": (170, 90, 90), "green": (90, 170, 90), "blue": (90, 90, 170)}


def write_images(split, per_class):
    for name, colour in COLOURS.items():
        folder = Path("images", split, name)
        folder.mkdir(parents=True, exist_ok=True)
        for index in range(per_class):
            pixels = np.clip(rng.normal(colour, 40, (40, 40, 3)), 0, 255)
            Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{index:02}.jpg")


def load(split):
    is_training = split == "train"
    dataset = create_dataset(root="images", split=split, shuffle=is_training, num_parallel_workers=1)
    transform = create_transforms("imagenet", image_resize=32, is_training=is_training)
    return create_loader(dataset, 8, is_training=is_training, transform=transform, num_parallel_workers=1)


ms.set_seed(1)
rng = np.random.RandomState(1)
write_images("train", 16)
write_images("val", 8)
net = create_model("resnet18", num_classes=len(COLOURS))
optimizer = create_optimizer(net.trainable_params(), "momentum", lr=0.002, weight_decay=1e-4)
model = ms.train.Model(net, create_loss("CE"), optimizer, metrics={"accuracy", "loss"})
model.train(1, load("train"), callbacks=[ms.train.LossMonitor()], dataset_sink_mode=False)
print(model.eval(load("val"), dataset_sink_mode=False))
