"""Each setting of `dataset.config`: its default, what it takes and refuses, and what it does."""

import json
import random
from pathlib import Path

import mindspore.dataset as ds
import numpy as np
from mindspore.dataset import config, vision

from mscompat import case
from observing import files_left, outcome
from pipelines import column, epochs, numbers

# Each row: a setting, a value other than its default, and bad values.
SETTINGS = {
    "auto_num_workers": ("auto_num_workers", True, [1]),
    "auto_offload": ("auto_offload", True, [1]),
    "autotune_interval": ("autotune_interval", 7, [-1, True, 2**31]),
    "callback_timeout": ("callback_timeout", 7, [0, True, 1.5]),
    "debug_mode": ("debug_mode", True, [1]),
    "enable_autotune": ("enable_autotune", True, [1]),
    "enable_shared_mem": ("enable_shared_mem", False, [0]),
    "enable_watchdog": ("enable_watchdog", False, [0]),
    "fast_recovery": ("fast_recovery", False, [0]),
    "monitor_sampling_interval": ("monitor_sampling_interval", 7, [0, True]),
    "multiprocessing_timeout_interval": ("multiprocessing_timeout_interval", 7, [0, True]),
    "numa_enable": ("numa_enable", True, [1]),
    "prefetch_size": ("prefetch_size", 3, [0, True, 2**31]),
    "seed": ("seed", 2**32 - 1, [-1, True, 2**32]),
}
LATER_SETTINGS = {
    "multiprocessing_start_method": ("multiprocessing_start_method", "spawn", ["forkserver", None]),
    "video_backend": ("video_backend", "Ascend", ["GPU", None]),
}


def set_and_got(name, value, bad_values):
    setter, getter = getattr(config, f"set_{name}"), getattr(config, f"get_{name}")
    return {
        "default": getter(),
        "returns": setter(value),
        "bad values": [outcome(lambda bad=bad: setter(bad)) for bad in bad_values],
        "afterwards": getter(),
    }


@case(each=SETTINGS)
def setting(row):
    return set_and_got(*row)


@case(each=LATER_SETTINGS, may_raise=AttributeError)
def later_setting(row):
    return set_and_got(*row)


@case
def number_of_workers():
    observed = set_and_got("num_parallel_workers", 1, [0, True])
    del observed["default"]  # it follows the number of cores
    return {**observed, "in a map": numbers(2).map(lambda x: x, "x").to_json()["num_parallel_workers"]}


@case(may_raise=AttributeError)
def iterator_mode():
    default = config.get_iterator_mode()["parallel_convert"]
    config.set_iterator_mode(do_copy=True, parallel_convert=True)
    chosen = config.get_iterator_mode()
    converted = list(numbers(3).create_tuple_iterator(num_epochs=1))
    return {"default": default, "chosen": chosen, "rows": converted}


@case
def seed_reaches_python_and_numpy():
    config.set_seed(5)
    return {"random": random.random(), "numpy": np.random.rand()}


@case
def loaded_from_a_file():
    settings = {"numParallelWorkers": 1, "opConnectorSize": 5, "seed": 9, "monitorSamplingInterval": 7}
    Path("settings.json").write_text(json.dumps(settings))
    Path("broken.json").write_text("{")
    config.load("settings.json")
    names = ("num_parallel_workers", "prefetch_size", "seed", "monitor_sampling_interval")
    return {
        "settings": {name: getattr(config, f"get_{name}")() for name in names},
        "order": column(numbers(6, shuffle=True)),
        "missing": outcome(lambda: config.load("missing.json")),
        "broken": outcome(lambda: config.load("broken.json")),
    }


@case
def sending_batches_leaves_iterators_alone():
    return {
        "returns": config.set_sending_batches(2),
        "rows": column(numbers(5)),
        "fraction": outcome(lambda: config.set_sending_batches(1.5)),
    }


@case(each={"RETURN": "RETURN", "REPLACE": "REPLACE", "SKIP": "SKIP"})
def error_samples_mode(name):
    def failing_on_two(x):
        return np.array([10, 11, 12, 13, 14][{2: 9}.get(int(x), int(x))])

    default = config.get_error_samples_mode()
    config.set_error_samples_mode(config.ErrorSamplesMode[name])
    data = numbers(5).map(failing_on_two, "x", num_parallel_workers=1)
    return {
        "default": default,
        "chosen": config.get_error_samples_mode(),
        "size": data.get_dataset_size(),
        "rows": outcome(lambda: epochs(data, 2)),
        "as a number": outcome(lambda: config.set_error_samples_mode(1)),
    }


@case
def autotune_leaves_the_rows_alone():
    config.set_enable_autotune(True, "tuned")
    return {
        "rows": epochs(numbers(4).batch(2, num_parallel_workers=1), 2),
        "files": files_left(),
        "empty prefix": outcome(lambda: config.set_enable_autotune(True, "")),
    }


@case
def offloaded_transforms():
    config.set_auto_offload(True)
    images = np.arange(24, dtype=np.uint8).reshape(2, 2, 2, 3)
    data = ds.NumpySlicesDataset({"image": images}, shuffle=False)
    data = data.map([vision.Rescale(0.5, 1.0), vision.HWC2CHW()], "image", num_parallel_workers=1)
    return list(data.batch(2).create_tuple_iterator(num_epochs=1))
