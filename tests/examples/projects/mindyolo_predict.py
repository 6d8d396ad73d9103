"""Runs mindyolo's YOLOv4 and NMS on make_data.py's boxes, 20 steps an epoch, and saves the detections."""

import argparse
import json
from pathlib import Path

from mindspore import Tensor
from mindyolo.data import COCODataset, create_loader
from mindyolo.models import create_model
from mindyolo.utils.config import Config, load_config
from mindyolo.utils.metrics import non_max_suppression, scale_coords
from mindyolo.utils.utils import set_seed

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--epochs", type=int, default=1, help="passes over the images")
parser.add_argument("--config", default="detector.yaml")
parser.add_argument("--checkpoint", default="", help="without one, the weights come from the seed")
parser.add_argument("--batch-size", type=int, default=4)
parser.add_argument("--confidence", type=float, default=0.25)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--output", type=Path, default="detections.json")
args = parser.parse_args()
config = Config(load_config(args.config)[0])

set_seed(args.seed)
network = create_model("yolov4", config.network, num_classes=config.classes, checkpoint_path=args.checkpoint)
network.set_train(False)
dataset = COCODataset(
    "boxes/images/val", config.image_size, config.test_transforms, batch_size=args.batch_size
)
loader = create_loader(
    dataset,
    dataset.test_collate_fn,
    dataset.column_names_getitem,
    dataset.column_names_collate,
    args.batch_size,
    epoch_size=args.epochs,
    num_parallel_workers=1,
    shuffle=False,
)

detections = []
for batch in loader.create_dict_iterator(num_epochs=1, output_numpy=True):
    predictions, _ = network(Tensor(batch["images"]))
    kept = non_max_suppression(predictions.asnumpy(), conf_thres=args.confidence)
    for name, size, rows in zip(batch["img_files"], batch["hw_ori"], kept):
        boxes = scale_coords(batch["images"].shape[2:], rows[:, :4], size)
        for box, (score, label) in zip(boxes.tolist(), rows[:, 4:].tolist()):
            detections.append({"image": Path(name).name, "class": int(label), "score": score, "box": box})
args.output.write_text(json.dumps(detections))
