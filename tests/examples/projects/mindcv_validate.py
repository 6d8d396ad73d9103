"""Evaluates a mindcv classifier on make_data.py's colours, 12 steps an epoch, and saves the metrics."""

import argparse
import json
from pathlib import Path

import mindspore as ms
from mindcv.data import create_dataset, create_loader, create_transforms
from mindcv.loss import create_loss
from mindcv.models import create_model
from mindcv.utils import get_metrics, set_seed

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--epochs", type=int, default=1, help="passes over the images")
parser.add_argument("--model", default="resnet18")
parser.add_argument("--checkpoint", default="", help="without one, the weights come from the seed")
parser.add_argument("--batch-size", type=int, default=8)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--output", type=Path, default="metrics.json")
args = parser.parse_args()

set_seed(args.seed)
dataset = create_dataset(root="colours", split="val", shuffle=False, num_parallel_workers=1)
classes = dataset.num_classes()
transform = create_transforms("imagenet", image_resize=32, is_training=False)
loader = create_loader(dataset, args.batch_size, transform=transform, num_parallel_workers=1)
network = create_model(args.model, num_classes=classes, checkpoint_path=args.checkpoint)
model = ms.train.Model(network, create_loss("CE"), metrics={**get_metrics(classes), "loss": ms.train.Loss()})
metrics = model.eval(loader.repeat(args.epochs), dataset_sink_mode=False)
args.output.write_text(json.dumps({name: float(value) for name, value in metrics.items()}, indent=2))
