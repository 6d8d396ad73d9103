"""Writes the images, labels and configuration that the scripts beside it read into the current folder."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

TO_NETWORK = [{"func_name": "image_norm"}, {"func_name": "image_transpose"}]
DETECTOR = {
    "classes": 3,
    "image_size": 64,
    # A shallow YOLOv4. (The losses of v3, v5, v7 and v8 expect a tensor from `Tensor.max(2)`, and in
    # PyNative mode get a tuple.) A row is: inputs, repeats, block, arguments.
    "network": {
        "depth_multiple": 1,
        "width_multiple": 1,
        "stride": [32, 16, 8],
        "anchors": [[w * scale, h * scale] for scale in (8, 6, 4) for w, h in ((4, 4), (3, 5), (5, 3))],
        "backbone": [
            [-1, 1, "ConvNormAct", [32, 3, 2]],
            [-1, 1, "ConvNormAct", [64, 3, 2]],
            [-1, 1, "ConvNormAct", [128, 3, 2]],
            [-1, 1, "C3", [128]],
            [-1, 1, "ConvNormAct", [128, 3, 2]],
            [-1, 1, "SPPF", [128, 3]],
            [-1, 1, "ConvNormAct", [256, 3, 2]],
        ],
        "head": [
            [5, 1, "Upsample", ["None", 2, "'nearest'"]],
            [[-1, 2], 1, "Concat", [1]],
            [-1, 1, "ConvNormAct", [128, 1, 1]],
            [[6, 5, 9], 1, "YOLOv4Head", ["nc", "anchors"]],
        ],
    },
    "loss": {
        "name": "YOLOv4Loss",
        "box": 1.0,
        "obj": 1.0,
        "cls": 1.0,
        "label_smoothing": 0.0,
        "ignore_threshold": 0.7,
        "iou_threshold": 0.2,
    },
    "optimizer": {
        "optimizer": "momentum",
        "nesterov": True,
        "momentum": 0.93,
        "lr_init": 0.01,
        "start_factor": 1.0,
        "end_factor": 0.1,
        "group_param": "yolov4",
        "gp_weight_decay": 0.0005,
        "warmup_epochs": 1,
        "min_warmup_step": 6,
        "warmup_momentum": 0.8,
    },
    "train_transforms": [
        {"func_name": "letterbox", "scaleup": True},
        {"func_name": "hsv_augment", "hgain": 0.02, "sgain": 0.3, "vgain": 0.3},
        {"func_name": "fliplr", "prob": 0.5},
        {"func_name": "label_norm"},
        {"func_name": "label_pad", "padding_size": 4},
        *TO_NETWORK,
    ],
    "test_transforms": [{"func_name": "letterbox", "only_image": True}, *TO_NETWORK],
}


def save(pixels, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.clip(pixels, 0, 255).astype(np.uint8)).save(path)


def write_colours(rng):
    """Eight classes of noisy colour, so that there is a top-5 accuracy."""
    for label, colour in enumerate(rng.uniform(50, 205, (8, 3))):
        for split, count in (("train", 4), ("val", 12)):
            for index in range(count):
                save(rng.normal(colour, 40, (40, 40, 3)), Path("colours", split, str(label), f"{index}.jpg"))


def write_boxes(rng, split, count, height=60, width=80):
    """Red, green and blue rectangles on noise, labelled in YOLO's format."""
    labels = Path("boxes", "labels", split)
    labels.mkdir(parents=True, exist_ok=True)
    for index in range(count):
        pixels, lines = rng.normal(80, 25, (height, width, 3)), []
        for label in rng.randint(3, size=rng.randint(1, 4)):
            w, h = rng.randint(14, 36, 2)
            x, y = rng.randint(width - w), rng.randint(height - h)
            pixels[y : y + h, x : x + w, label] += 140
            lines.append(f"{label} {(x + w / 2) / width} {(y + h / 2) / height} {w / width} {h / height}\n")
        save(pixels, Path("boxes", "images", split, f"{index:04}.png"))
        (labels / f"{index:04}.txt").write_text("".join(lines))


rng = np.random.RandomState(1)
write_colours(rng)
write_boxes(rng, "train", 24)
write_boxes(rng, "val", 80)
Path("detector.yaml").write_text(json.dumps(DETECTOR, indent=2))  # JSON is YAML too.
