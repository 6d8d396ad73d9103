"""Trains a mindcv classifier on make_data.py's colours, four steps an epoch, and saves checkpoints."""

import argparse

from mindcv.data import create_dataset, create_loader, create_transforms
from mindcv.loss import create_loss
from mindcv.models import create_model
from mindcv.optim import create_optimizer
from mindcv.scheduler import create_scheduler
from mindcv.utils import StateMonitor, create_trainer, get_metrics, set_logger, set_seed

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--epochs", type=int, default=1)
parser.add_argument("--model", default="resnet18")
parser.add_argument("--batch-size", type=int, default=8)
parser.add_argument("--lr", type=float, default=1e-4, help="a higher rate amplifies rounding within steps")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--output", default="runs/mindcv")
args = parser.parse_args()

set_seed(args.seed)
set_logger("mindcv", color=False)
dataset = create_dataset(root="colours", split="train", shuffle=True, num_parallel_workers=1)
classes = dataset.num_classes()
transform = create_transforms("imagenet", image_resize=32, is_training=True)
loader = create_loader(
    dataset, args.batch_size, is_training=True, transform=transform, num_parallel_workers=1
)
network = create_model(args.model, num_classes=classes)
rates = create_scheduler(
    loader.get_dataset_size(),
    "cosine_decay",
    lr=args.lr,
    warmup_epochs=0,
    decay_epochs=args.epochs,
    num_epochs=args.epochs,
)
trainer = create_trainer(
    network,
    create_loss("CE", label_smoothing=0.1),
    create_optimizer(network.trainable_params(), "momentum", lr=rates, weight_decay=1e-4),
    get_metrics(classes),
    amp_level="O0",
    amp_cast_list=None,
    loss_scale_type="fixed",
)
monitor = StateMonitor(
    trainer,
    model_name=args.model,
    dataset_sink_mode=False,
    ckpt_save_dir=args.output,
    ckpt_save_interval=args.epochs,
    summary_dir=args.output,
    log_interval=1,
)
trainer.train(args.epochs, loader, callbacks=[monitor], dataset_sink_mode=False)
