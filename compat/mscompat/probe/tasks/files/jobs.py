"""The writer and the reader, which run in a target as cases do.

A job is a JSON file whose path comes as the case's row: a variable would cost a fresh process, and a key
must not be on a command line.
"""

from __future__ import annotations

import inspect
import json
import os
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import mindspore as ms
import numpy as np

from mscompat import case
from mscompat.probe.capture import tensors
from mscompat.probe.capture.steering import NUDGE, nudged
from mscompat.probe.tasks.files import contents
from mscompat.probe.tasks.files.contents import ListedValue, Typed

FileJob = dict[str, Any]
_MINDIR_DTYPES = {"FLOAT": "float32", "DOUBLE": "float64", "BFLOAT16": "float32"}
_OPEN_DIMENSION = 2  # stands for one that the graph leaves dynamic


class _JobFiles(dict[str, FileJob]):
    """A table of rows that has every key: the key is the path of a job, and the row is that job."""

    def __missing__(self, path: str) -> FileJob:
        job: FileJob = json.loads(Path(path).read_bytes())
        os.dup2(os.open(job["log"], os.O_WRONLY | os.O_CREAT), 2)  # some causes are only logged
        return job


class _Lacks(Exception):
    """This release has no way to write the kind of file."""


@case(each=_JobFiles())  # type: ignore[untyped-decorator]
def write(job: FileJob) -> str:
    """Gives "lacks: WHY"; or "offered" if the release names every option used; or else "unknown"."""
    try:
        if job["kind"] == "mindir":
            _write_graph(job["path"])
        elif job["kind"].startswith("mindrecord"):
            _write_records(job["kind"], job["path"])
        elif not _write_parameters(job["kind"], job["path"]):
            return "unknown"
    except _Lacks as lack:
        return f"lacks: {lack}"
    return "offered"


@case(each=_JobFiles())  # type: ignore[untyped-decorator]
def read(job: FileJob) -> bool:
    reader = {"mindir": _read_graph, "mindrecord": _read_records}.get(job["family"], _read_parameters)
    contents.write_listing(Path(job["listing"]), reader(job))
    return True


def _write_parameters(kind: str, path: str) -> bool:
    """Returns whether `save_checkpoint` names every option used. Its `**kwargs` may ignore the others."""
    options: dict[str, dict[str, object]] = {
        "checkpoint-crc": {"crc_check": True},
        "checkpoint-encrypted": {"enc_key": contents.KEY.encode()},
        "safetensors": {"format": "safetensors"},
    }
    chosen, values = options.get(kind, {}), contents.sample_parameters(kind)
    if kind == "checkpoint-bf16" and not hasattr(ms, "bfloat16"):
        raise _Lacks("it has no bfloat16")
    tensors = [
        {"name": name, "data": ms.Tensor(value.array, ms.bfloat16 if value.dtype == "bfloat16" else None)}
        for name, value in values.items()
        if isinstance(value, Typed)
    ]
    notes = {name: value for name, value in values.items() if isinstance(value, str)}
    unnamed = [option for option in chosen if not _takes(ms.save_checkpoint, option)]
    try:
        ms.save_checkpoint(tensors, path, append_dict=notes or None, **chosen)
    except (TypeError, ValueError) as error:
        if unnamed and unnamed[0] in str(error):
            raise _Lacks(f"save_checkpoint has no `{unnamed[0]}`") from None
        raise
    return not unnamed


def _write_records(kind: str, path: str) -> None:
    from mindspore import mindrecord

    if kind == "mindrecord-encrypted":
        if not hasattr(mindrecord, "set_enc_key"):
            raise _Lacks("mindrecord has no set_enc_key")
        mindrecord.set_enc_key(contents.KEY)
    writer = mindrecord.FileWriter(path, contents.SHARDS if kind == "mindrecord-shards" else 1)
    if kind != "mindrecord":  # small pages, so that the rows fill several
        writer.set_header_size(1 << 14)
        writer.set_page_size(1 << 15)
    writer.add_schema(contents.SCHEMA, "sample")
    writer.add_index(["label", "caption"])
    writer.write_raw_data(contents.sample_rows())
    writer.commit()


def _write_graph(path: str) -> None:
    class ExportedLayer(ms.nn.Cell):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            for name, values in contents.GRAPH_PARAMETERS.items():
                setattr(self, name, ms.Parameter(ms.Tensor(values), name=name))
            self.product, self.relu = ms.ops.MatMul(), ms.ops.ReLU()

        def construct(self, x: Any) -> Any:
            return self.relu(self.product(x, self.weight) + self.bias)

    ms.set_context(mode=ms.GRAPH_MODE)
    example = ms.Tensor(contents.graph_input(contents.GRAPH_INPUT_SHAPE, "float32"))
    ms.export(ExportedLayer(), example, file_name=path.removesuffix(".mindir"), file_format="MINDIR")


def _read_parameters(job: FileJob) -> Iterator[ListedValue]:
    options = _decryption(job)
    if job["family"] == "safetensors":
        options["format"] = "safetensors"
    if job["has_crc"] and _takes(ms.load_checkpoint, "crc_check"):
        options["crc_check"] = True
    loaded = ms.load_checkpoint(job["path"], **options)
    yield from contents.parameter_entries(_named_values(loaded))


def _read_records(job: FileJob) -> Iterator[ListedValue]:
    from mindspore import dataset, mindrecord

    if job["cipher"]:
        mindrecord.set_enc_key(bytes.fromhex(job["key"]).decode(errors="replace"))
        mindrecord.set_dec_mode(job["cipher"])
    with closing(mindrecord.FileReader(job["path"], num_consumer=1)) as reader:  # more would reorder rows
        schema = reader.schema()
        yield from contents.row_entries(contents.RECORDS, reader.get_next())
    data = dataset.MindDataset(job["path"], shuffle=False, num_parallel_workers=1)
    rows = data.create_dict_iterator(num_epochs=1, output_numpy=True)
    yield from contents.row_entries(contents.DATASET, (contents.plain_row(row, schema) for row in rows))


def _read_graph(job: FileJob) -> Iterator[ListedValue]:
    ms.set_context(mode=ms.GRAPH_MODE)  # 2.0.0 runs a loaded graph in no other
    cell = ms.nn.GraphCell(ms.load(job["path"], **_decryption(job)))
    yield from contents.parameter_entries(_named_values(cell.parameters_dict()))
    try:
        ms.set_seed(0)
        inputs = list(_made_up_inputs(job))
        outputs = list(_tensors_in(cell(*inputs)))
    except Exception as error:
        problem = f"it loads, but does not run on made-up inputs: {type(error).__name__}: {error}"
        raise RuntimeError(problem) from None
    yield from contents.output_entries(outputs, Path(job["listing"]))
    for run in range(contents.NUDGED_RUNS):  # these show how far rounding alone moves each output
        ms.set_seed(0)
        for number, output in enumerate(_tensors_in(cell(*(_nudged(each, run) for each in inputs)))):
            if output.array.shape == outputs[number].array.shape:
                path = contents.output_file(Path(job["listing"]), number)
                np.save(contents.nudged_file(path, run), output.array, allow_pickle=False)


def _nudged(tensor: Any, run: int) -> Any:
    """The input, moved by a rounding error. Each odd run moves it the opposite way to the run before."""
    dtype, array = tensors.read(tensor)
    if "float" not in dtype:
        return tensor
    return ms.Tensor(nudged(array, dtype, NUDGE * (-1) ** run, run // 2), tensor.dtype)


def _made_up_inputs(job: FileJob) -> Iterator[Any]:
    """Inputs of the shapes and dtypes that the graph's file declares."""
    from mindspore.train import mind_ir_pb2, serialization

    model = mind_ir_pb2.ModelProto()
    if job["cipher"]:
        key = bytes.fromhex(job["key"])
        model.ParseFromString(serialization._decrypt(job["path"], key, len(key), job["cipher"]))
    else:
        model.ParseFromString(Path(job["path"]).read_bytes())
    for declared in model.graph.input:
        if len(declared.tensor) != 1:
            raise TypeError(f"the input {declared.name} is not one tensor")
        stored = mind_ir_pb2.TensorProto.DataType.Name(declared.tensor[0].data_type)
        shape = tuple(size if size >= 0 else _OPEN_DIMENSION for size in declared.tensor[0].dims)
        values = contents.graph_input(shape, _MINDIR_DTYPES.get(stored, stored.lower()))
        yield ms.Tensor(values, ms.bfloat16 if stored == "BFLOAT16" else None)


def _decryption(job: FileJob) -> dict[str, object]:
    return {"dec_key": bytes.fromhex(job["key"]), "dec_mode": job["cipher"]} if job["cipher"] else {}


def _named_values(loaded: dict[str, Any]) -> Iterator[tuple[str, object]]:
    for name, value in loaded.items():
        if isinstance(value, list):  # a MapParameter's keys, values and states
            yield from ((f"{name}[{at}]", part) for at, part in enumerate(value))
        else:
            yield name, _typed(value) if isinstance(value, ms.Tensor) else value


def _tensors_in(result: Any) -> Iterator[Typed]:
    if isinstance(result, dict):
        result = [result[key] for key in sorted(result)]
    if isinstance(result, (tuple, list)):
        for item in result:
            yield from _tensors_in(item)
    elif result is not None:
        yield _typed(result if isinstance(result, ms.Tensor) else ms.Tensor(result))


def _typed(tensor: Any) -> Typed:
    dtype = str(tensor.dtype).lower()
    return Typed(dtype, (tensor.astype(ms.float32) if dtype == "bfloat16" else tensor).asnumpy())


def _takes(function: Callable[..., object], option: str) -> bool:
    return option in inspect.signature(function).parameters
