"""Train a net of a million parameters, and append what that cost to a file. For `trace_cost.py`."""

import importlib
import json
import resource
import sys
import time
from typing import Any


def main(net_kind: str, mode: str, steps: int, figures: str) -> None:
    started = time.perf_counter()
    np, ms = map(importlib.import_module, ("numpy", "mindspore"))
    nn = ms.nn
    ms.set_context(mode=getattr(ms, f"{mode.upper()}_MODE"))
    ms.set_seed(1)
    features: list[Any] = []
    if net_kind == "conv":
        features = [nn.Conv2d(1, 4, 3, stride=2), nn.BatchNorm2d(4), nn.ReLU()]
    head = [nn.Flatten(), nn.Dense(784, 768), nn.ReLU(), nn.Dense(768, 512), nn.ReLU(), nn.Dense(512, 10)]
    net = nn.SequentialCell(*features, *head)
    assert sum(each.size for each in net.trainable_params()) >= 1_000_000
    rows = np.random.randn(6400, 1, 28, 28).astype("f"), np.random.randint(10, size=6400).astype("i")
    data = ms.dataset.NumpySlicesDataset(rows, ["image", "label"]).batch(64)
    model = ms.train.Model(net, nn.CrossEntropyLoss(), nn.Adam(net.trainable_params(), 1e-4))
    training_started = time.perf_counter()
    model.train(steps // 100, data, dataset_sink_mode=False)
    net.trainable_params()[0].asnumpy()  # waits for the last step
    ended = time.perf_counter()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    with open(figures, "a", encoding="ascii") as stream:
        print(json.dumps([ended - started, ended - training_started, peak / 1e3]), file=stream)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4])
