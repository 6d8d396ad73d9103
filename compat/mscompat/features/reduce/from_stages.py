"""The drafts that may show a difference in one stage of a dataset, on the rows that it was given."""

import ast
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from mscompat.features.reduce.draft import Draft, Input
from mscompat.features.reduce.logged_code import DraftBuilder, Unwritable, has_unknown, parsed
from mscompat.judge.origins.paired_logs import OLD, Blame, PairedLogs
from mscompat.protocol.calls import LoggedCall, StoredArray

_SEEDING = "ds.config.set_seed(1)"
_PRINTING = "for row in data.create_tuple_iterator(num_epochs=1, output_numpy=True):\n    print(*row)"
_EPOCHS = [
    "rows = data.create_tuple_iterator(num_epochs=2, output_numpy=True)",
    "for epoch in range(2):\n    print([int(row[0]) for row in rows])",
]
# Of a source, the arguments that decide which rows come, and in which order.
_SAMPLING = ("shuffle", "sampler", "num_shards", "shard_id", "num_samples")
_SOURCE_ROWS, _FEW_ROWS = 24, 8
_PICTURE = Input("uint8", (32, 32, 3), recipe="rng.randint(0, 256, {shape})", is_users=False, form="array")
_RECORDS = [
    "writer = FileWriter('rows.mindrecord', overwrite=True)",
    "writer.add_schema({'x': {'type': 'int32'}})",
    f"writer.write_raw_data([{{'x': number}} for number in range({_SOURCE_ROWS})])",
    "writer.commit()",
]

Row = dict[str, StoredArray]


def stage_drafts(blame: Blame, logs: PairedLogs) -> Iterator[Draft]:
    """If only a batch is known to differ or fail, each stage is tried in turn."""
    stages = [each for each in logs.logs[OLD].calls if each.kind == "stage"]
    blamed = (blame.operator or blame.place).key
    for stage in [each for each in stages if each.key == blamed] or stages:
        dataset = " ".join(stage.key.split()[:2]) + " "
        earlier = [each for each in stages if each.number < stage.number and each.key.startswith(dataset)]
        with suppress(Unwritable):
            if not earlier:
                yield _of_source(stage)
                continue
            number = blame.operand[1][1:].partition(" ")[0] if stage.key == blamed else ""
            yield from _of_operation(stage, earlier, int(number or 0))


def _call_in(code: str) -> ast.Call:
    statement = parsed(code)
    if not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)):
        raise Unwritable
    return statement.value


def _of_source(stage: LoggedCall) -> Draft:
    """The program's data stays behind, so the same sampling is asked of a few numbered rows."""
    builder, call = DraftBuilder(), _call_in(stage.code)
    sampling = "".join(f", {builder.written(each)}" for each in call.keywords if each.arg in _SAMPLING)
    if stage.type == "MindDataset":
        lines = [*_RECORDS, f"data = ds.MindDataset('rows.mindrecord'{sampling})"]
    else:
        kind = stage.type if stage.type == "NumpySlicesDataset" else "GeneratorDataset"
        lines = [f"data = ds.{kind}(list(range({_SOURCE_ROWS})), ['x']{sampling})"]
    return builder.draft([_SEEDING, *lines, *_EPOCHS])


def _of_operation(stage: LoggedCall, earlier: list[LoggedCall], row: int) -> Iterator[Draft]:
    whole = [each for each in earlier if each.is_checked][-1]  # the others are the beginnings of a `map`
    if stage.type != "map":
        yield _pipeline(_rows_of(whole), _call_in(stage.code))
        return
    # Its last transform alone, on what those before it gave; and then all that can be written.
    for source, start in ((earlier[-1], -1), (whole, 0)):
        rows = _rows_of(source)
        for chosen in (rows[row : row + 1], rows[:_FEW_ROWS]):
            call = _call_in(stage.code)
            transforms = call.args[0]
            assert isinstance(transforms, ast.List)
            transforms.elts = [each for each in transforms.elts[start:] if not has_unknown(each)]
            with suppress(Unwritable):
                if transforms.elts:
                    yield _pipeline(chosen, call)


def _rows_of(stage: LoggedCall) -> list[Row]:
    rows: dict[str, Row] = {}
    for name, operand in stage.outputs.items():
        number, _, column = name.partition(" ")
        if operand.array:
            rows.setdefault(number, {})[column] = operand.array
    return list(rows.values())


def _pipeline(rows: list[Row], operation: ast.Call) -> Draft:
    builder = DraftBuilder()
    code = builder.written(operation)
    if "vision.Decode(" in code:  # a file of the user's would not shrink, and may be private
        column = (ast.literal_eval(operation.args[1]) or ["image"])[0]
        columns = {column: f"[vision.encode_jpeg({builder.add('image', _PICTURE)})]"}
    elif rows:
        columns = {name: builder.add(name, _stacked([row[name] for row in rows])) for name in rows[0]}
    else:
        raise Unwritable
    table = ", ".join(f"{name!r}: {variable}" for name, variable in columns.items())
    source = f"data = ds.NumpySlicesDataset({{{table}}}, shuffle=False)"
    return builder.draft([_SEEDING, source, f"data = data.{code}", _PRINTING])


def _stacked(arrays: list[StoredArray]) -> Input:
    """Rows of several sizes are cut to the smallest."""
    if len({(each.dtype, len(each.shape)) for each in arrays}) > 1:
        raise Unwritable
    window = tuple(slice(min(sizes)) for sizes in zip(*(each.shape for each in arrays), strict=True))
    values = np.stack([each.load()[window] for each in arrays])
    return Input(arrays[0].dtype, values.shape, values, form="array")
