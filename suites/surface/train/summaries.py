"""Summary files, read back event by event. Their writers are worker processes, so the cases are few."""

import struct
from pathlib import Path

import mindspore as ms
import numpy as np
from mindspore import nn, train
from mindspore.train import lineage_pb2, summary_pb2

from mscompat import case
from networks import dense, regression_data, regression_model
from observing import files_left, outcome


def events(folder, suffix, message):
    """Each record is a length, its checksum, the event, and that one's checksum."""
    for path in Path(folder).glob(f"*{suffix}"):
        content, at = path.read_bytes(), 0
        while at < len(content):
            (length,) = struct.unpack_from("<Q", content, at)
            yield message.FromString(content[at + 12 : at + 12 + length])
            at += length + 16


READERS = {
    "scalar_value": float,
    "image": lambda image: [image.height, image.width, image.colorspace],
    "tensor": lambda tensor: [list(tensor.dims), list(tensor.float_data)],
    "histogram": lambda bars: [bars.min, bars.max, bars.nan_count, [each.count for each in bars.buckets]],
    "loss_landscape": lambda landscape: list(landscape.landscape.z.float_data),
}


def values_in(folder):
    found = {}
    for event in events(folder, "_MS", summary_pb2.Event):
        for value in event.summary.value:
            kind = value.WhichOneof("value")
            found[f"{value.tag} at {event.step}"] = READERS[kind](getattr(value, kind))
    return found


@case
def recorded_values():
    numbers = np.random.RandomState(0).rand(1, 3, 2, 4).astype(np.float32)
    with train.SummaryRecord("log", file_prefix="run") as record:
        record.add_value("scalar", "loss", ms.Tensor(0.25))
        record.add_value("histogram", "spread", ms.Tensor(np.append(numbers, np.float32("nan"))))
        record.add_value("image", "input", ms.Tensor(numbers))
        returned = [record.record(1), record.flush(), record.set_mode("eval")]
        record.add_value("scalar", "loss", ms.Tensor(0.125))
        record.add_value("histogram", "filtered", ms.Tensor(numbers))
        record.record(2, plugin_filter=lambda plugin: plugin == "scalar")
        refused = {
            "a float": outcome(lambda: record.add_value("scalar", "loss", 0.5)),
            "a second record": outcome(lambda: bool(train.SummaryRecord("other"))),
        }
    return {"values": values_in("log"), "returned": returned, "once closed": record.record(3), **refused}


def for_the_landscape():
    net, metrics = dense(), {"Loss": train.Loss()}
    return train.Model(net, nn.MSELoss(), metrics=metrics), net, regression_data(1), metrics


@case(may_raise=AttributeError)
def collected_run_and_its_landscape():
    plan = {"landscape_size": 3, "num_samples": 4, "intervals": [[1, 2, 3]]}
    plan["create_landscape"] = {"train": False, "result": True}
    wanted = {"collect_landscape": plan, "collect_input_data": False, "collect_graph": False}
    wanted["collect_dataset_graph"] = False  # 2.0.0 fails to write that of this pipeline
    collector = train.SummaryCollector("log", 2, collect_specified_data=wanted)
    regression_model(dense()).train(1, regression_data(3), collector)
    lineages = events("log", "_lineage", lineage_pb2.LineageEvent)
    (run,) = (each.train_lineage.hyper_parameters for each in lineages if each.HasField("train_lineage"))
    seen = {
        "values": values_in("log"),
        "lineage": {field.name: value for field, value in run.ListFields()},
        "checkpoints": files_left("log/ckpt_dir"),
    }
    np.random.seed(0)
    landscape = train.SummaryLandscape("log")
    landscape.gen_landscapes_with_multi_process(for_the_landscape, device_ids=[0], output="landscape")
    landscape.clean_ckpt()
    return {**seen, "landscape": values_in("landscape"), "cleaned": not Path("log/ckpt_dir").exists()}


@case(may_raise=ValueError)
def choice_of_data_by_position():
    return type(train.SummaryCollector("log", 1, {"collect_nothing": True})).__name__
