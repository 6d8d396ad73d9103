"""Pipelines and schemas as JSON, and datasets saved as files."""

import json
import stat
from pathlib import Path

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore.dataset import transforms, vision
from PIL import Image

from mscompat import case
from observing import files_left, outcome
from pipelines import column, numbers, rows


def images(**options):
    for index in range(4):
        folder = Path("images", "ab"[index // 2])
        folder.mkdir(parents=True, exist_ok=True)
        pixels = np.random.RandomState(index).randint(0, 256, (2, 3, 3)).astype(np.uint8)
        Image.fromarray(pixels).save(folder / f"{index}.png")
    if "sampler" not in options:
        options["shuffle"] = False
    return ds.ImageFolderDataset("images", decode=True, **options)


PIPELINES = {
    "cut": lambda: images().skip(1).take(2).repeat(2),
    "columns": lambda: images().rename("label", "class").project(["class"]),
    "batched": lambda: images().shuffle(3).batch(3, drop_remainder=True),
    "joined": lambda: ds.zip((images().project("image"), images().project("label"))),
    "concatenated": lambda: images().take(1) + images().skip(3),
    "sampled": lambda: images(sampler=ds.SubsetSampler([3, 0])),
    "shuffled": lambda: images(sampler=ds.RandomSampler()),
    "sharded": lambda: images(sampler=ds.DistributedSampler(2, 1, shuffle=False)),
    "transformed": lambda: (
        images()
        .map([vision.CenterCrop(2), vision.Rescale(0.5, 1.0), vision.HWC2CHW()], "image")
        .map(transforms.OneHot(2), "label")
    ),
    "resized": lambda: images().map([vision.Resize((1, 2)), vision.Normalize([9.0], [2.0])], "image"),
    "through PIL": lambda: images().map([vision.ToPIL(), vision.Grayscale(), vision.ToTensor()], "image"),
}


def prepared(build):
    ds.config.set_seed(3)
    ds.config.set_num_parallel_workers(1)
    return build()


@case(each=PIPELINES)
def round_trip(build):
    data = prepared(build)
    described = ds.serialize(data, "pipeline.json")
    rebuilt = ds.deserialize(json_filepath="pipeline.json")
    return {
        "file is as returned": json.loads(Path("pipeline.json").read_text()) == described,
        "rows": rows(rebuilt),
        "size from a dict": ds.deserialize(described).get_dataset_size(),
        "compares equal": ds.compare(data, rebuilt),
    }


def as_first_written(node):
    """A pipeline's JSON with only the keys that 2.0.0 needs."""
    if isinstance(node, list):
        return [as_first_written(each) for each in node]
    if not isinstance(node, dict):
        return node
    varying = ("device_target", "children_sizes", "shuffle_mode", "callable_op_")
    older = {key: as_first_written(value) for key, value in node.items() if key not in varying}
    return {**older, "shuffle": False} if node.get("sampler_name") == "DistributedSampler" else older


@case
def json_of_each_pipeline():
    return {name: as_first_written(prepared(build).to_json()) for name, build in PIPELINES.items()}


STORED = {"concatenated": "concatenated", "resized": "resized", "sharded": "sharded", "shuffled": "shuffled"}


@case(each=STORED, may_raise=RuntimeError)
def stored_json_is_read(name):
    return rows(ds.deserialize(as_first_written(prepared(PIPELINES[name]).to_json())))


@case
def shown_and_compared():
    return {
        "show": ds.show(images().batch(2), indentation=1),
        "alike": ds.compare(images().batch(2), images().batch(2)),
        "unlike": ds.compare(images().batch(2), images().batch(3)),
        "nothing to deserialize": ds.deserialize(),
        "missing file": outcome(lambda: rows(ds.deserialize(json_filepath="missing.json"))),
        "generator": outcome(lambda: rows(ds.deserialize(ds.serialize(numbers(2))))),
    }


@case(may_raise=(AttributeError, RuntimeError))
def json_of_a_callable_object():
    class Doubling:
        def __call__(self, x):
            return x * 2

    (operation,) = numbers(2).map(Doubling(), "x").to_json()["operations"]
    return operation


@case
def schema_built_and_parsed():
    built = ds.Schema()
    built.add_column("label", ms.int32)
    built.add_column("image", "uint8", [2, -1])
    built.add_column("name", ms.string, [])
    from_list, from_dict, from_json = ds.Schema(), ds.Schema(), ds.Schema()
    from_list.parse_columns([{"name": "half", "type": "float16", "shape": [3]}])
    from_dict.parse_columns({"wide": {"type": "float64"}})
    from_json.from_json({"numRows": 4, "columns": {"flag": {"type": "bool", "shape": [1]}}})
    Path("schema.json").write_text(built.to_json())
    schemas = {"built": built, "list": from_list, "dict": from_dict, "json": from_json}
    return {
        **{name: json.loads(schema.to_json()) for name, schema in schemas.items()},
        "file": json.loads(str(ds.Schema("schema.json"))),
        "name used twice": outcome(lambda: built.add_column("label", ms.int64)),
        "no columns": outcome(lambda: ds.Schema().from_json({"numRows": 1})),
        "no type": outcome(lambda: ds.Schema().parse_columns([{"name": "x"}])),
    }


@case
def saved_in_two_files():
    returned = numbers(5).map(lambda x: x * 1.5, "x").save("part", num_files=2)
    return {
        "returns": returned,
        "files": files_left(),
        "mode": stat.filemode(Path("part0").stat().st_mode),
        # Rows are dealt to the files at random.
        "rows": sorted(column(ds.MindDataset("part0", shuffle=False, num_parallel_workers=1))),
        "saved again": outcome(lambda: numbers(2).save("part", num_files=2)),
        "other format": outcome(lambda: numbers(2).save("other", file_type="tfrecord")),
    }


@case(each={"bool": "bool", "int8": "int8", "uint16": "uint16", "float16": "float16", "float64": "float64"})
def saved_with_type(name):
    def saved_and_read(file, values):
        ds.NumpySlicesDataset({"x": values.astype(name)}, shuffle=False).save(file)
        return rows(ds.MindDataset(file, shuffle=False, num_parallel_workers=1))

    return {
        "scalars": outcome(lambda: saved_and_read("scalars", np.array([0, 3]))),
        "arrays": outcome(lambda: saved_and_read("arrays", np.array([[0, 3], [5, 1]]))),
    }
