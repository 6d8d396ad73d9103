"""Trains mindyolo's YOLOv4 on make_data.py's boxes, six steps an epoch, with its warm-up and checkpoints."""

import argparse

from mindyolo.data import COCODataset, create_loader
from mindyolo.models import create_loss, create_model
from mindyolo.optim import create_group_param, create_optimizer, create_warmup_momentum_scheduler
from mindyolo.utils import logger
from mindyolo.utils.config import Config, load_config
from mindyolo.utils.train_step_factory import create_train_step_fn, get_gradreducer, get_loss_scaler
from mindyolo.utils.trainer_factory import create_trainer
from mindyolo.utils.utils import set_seed

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--epochs", type=int, default=1)
parser.add_argument("--config", default="detector.yaml")
parser.add_argument("--batch-size", type=int, default=4)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--output", default="runs/mindyolo")
args = parser.parse_args()
config = Config(load_config(args.config)[0])

set_seed(args.seed)
logger.setup_logging()
network = create_model("yolov4", config.network, num_classes=config.classes).set_train()
loss = create_loss(**config.loss, anchors=config.network.anchors, nc=config.classes)
dataset = COCODataset(
    "boxes/images/train",
    config.image_size,
    config.train_transforms,
    is_training=True,
    augment=True,
    batch_size=args.batch_size,
)
loader = create_loader(
    dataset,
    dataset.train_collate_fn,
    dataset.column_names_getitem,
    dataset.column_names_collate,
    args.batch_size,
    epoch_size=args.epochs,
    num_parallel_workers=1,  # The augmentations share one random generator.
    drop_remainder=True,
)

steps = len(dataset) // args.batch_size
# The trainer logs the rate of the next step, so the schedule has to outlast the run.
recipe = dict(config.optimizer, epochs=args.epochs + 1, steps_per_epoch=steps)
groups = create_group_param(
    network.trainable_params(), accumulate=1, total_batch_size=args.batch_size, **recipe
)
optimizer = create_optimizer(groups, lr=recipe["lr_init"], **recipe)
momenta = create_warmup_momentum_scheduler(**recipe)
scaler, reducer = get_loss_scaler("none"), get_gradreducer(False, optimizer.parameters)
trainer = create_trainer(
    model_name="yolov4",
    train_step_fn=create_train_step_fn("detect", network, loss, optimizer, 1.0, scaler, reducer),
    scaler=scaler,
    network=network,
    loss_fn=loss,
    ema=None,
    optimizer=optimizer,
    dataloader=loader,
    steps_per_epoch=steps,
    callback=[],
    reducer=reducer,
    data_sink=False,
    profiler=None,
)
trainer.train(
    args.epochs,
    main_device=True,
    warmup_step=len(momenta),
    warmup_momentum=momenta,
    loss_item_name=loss.loss_item_name,
    save_dir=args.output,
    ms_jit=False,
    rank_size=1,
)
