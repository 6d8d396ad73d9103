"""A main() with argparse that writes a CSV file, reads it back, and logs its history as JSON."""

import argparse
import json
import time
from pathlib import Path

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn


def write_table(path, seed):
    rng = np.random.RandomState(seed)
    size, age = rng.rand(2, 45)
    np.savetxt(path, np.stack([size, age, 3 * size - age], 1), "%.4f", ",")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--lr", type=float, default=0.1)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    ms.set_seed(args.seed)
    write_table("prices.csv", args.seed)
    table = np.loadtxt("prices.csv", delimiter=",")
    data = ds.NumpySlicesDataset((table[:, :2], table[:, 2:]), ["features", "price"], shuffle=True)
    data = data.map(lambda row: (row - 0.5) * 2, "features")
    for column in ("features", "price"):
        data = data.map(ds.transforms.TypeCast(ms.float32), column)
    data = data.batch(10)

    net = nn.Dense(2, 1, weight_init="zeros", bias_init="zeros")
    rate = nn.cosine_decay_lr(0.01, args.lr, 5 * args.epochs, 5, args.epochs)
    model = ms.train.Model(net, nn.HuberLoss(), nn.SGD(net.trainable_params(), rate, weight_decay=1e-3))
    history, started = ms.train.History(), time.perf_counter()
    model.train(args.epochs, data, callbacks=[history])
    losses = [float(loss) for loss in history.history["net_output"]]
    Path("history.json").write_text(json.dumps({"loss": losses, "seconds": time.perf_counter() - started}))
    print(losses, model.predict(ms.Tensor([[0.5, -0.5]], ms.float32)))


if __name__ == "__main__":
    main()
