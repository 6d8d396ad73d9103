"""Once a program has ended, run its datasets one stage at a time, each on the first run's rows.

The stages of a pipeline run in native threads and hand their rows straight on, so they cannot be watched.
"""

from __future__ import annotations

import copy
import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from mscompat.probe.calls.layers import Making
from mscompat.probe.calls.spelling import UNKNOWN, Speller
from mscompat.probe.capture import tensors
from mscompat.probe.capture.batches import operation_of
from mscompat.probe.capture.reach import ByIdentity
from mscompat.probe.capture.sites import Sites
from mscompat.protocol.calls import CallWriter, LoggedCall, Operand, Operands

MAX_DATASETS, MAX_ROWS, MAX_BYTES = 4, 256, 32 << 20  # the last two are of one stage
_SEED = 1
Rows = list[dict[str, Any]]
LogStage = Callable[[LoggedCall, Rows, bool], Rows]


class StageTrials:
    def __init__(self, mindspore: Any, sites: Sites, makings: ByIdentity[Making], speller: Speller) -> None:
        self._dataset, self._sites, self._makings, self._speller = mindspore.dataset, sites, makings, speller
        self._datasets: dict[int, Any] = {}

    @staticmethod
    def watched_classes(mindspore: Any) -> list[type]:
        """Those whose making must be noted."""
        transforms = mindspore.dataset.transforms.transforms
        return [mindspore.dataset.Dataset, transforms.TensorOperation, transforms.PyTensorOperation]

    def note(self, iterator: Any) -> None:
        dataset = getattr(iterator, "_Iterator__ori_dataset", None)
        if dataset is not None and len(self._datasets) < MAX_DATASETS:
            self._datasets[id(dataset)] = dataset

    def run(self, log: LogStage) -> None:
        for number, dataset in enumerate(self._datasets.values(), 1):
            with suppress(Exception):  # the stages before it still count
                self._run_stages(f"dataset {number}", dataset, log)

    def _run_stages(self, name: str, dataset: Any, log: LogStage) -> None:
        """Where two datasets join, that is taken as the source."""
        stages = [dataset]
        while len(stages[0].children) == 1:
            stages.insert(0, stages[0].children[0])
        rows: Rows = []
        counts: dict[str, int] = {}
        for stage in stages:
            operation = operation_of(stage)
            counts[operation] = counts.get(operation, 0) + 1
            key = f"{name} {operation} #{counts[operation]}"
            if stage is stages[0]:
                rows = log(self._logged(key, stage), self._rows_of(stage), True)
                continue
            # Each try starts from the stage's own input, since a PIL image cannot be handed on as a row.
            transforms = list(getattr(stage, "operations", ())) if operation == "map" else []
            for length in range(1, len(transforms)):
                with suppress(Exception):  # the first transforms alone may give other columns
                    part = self._rows_of(self._fed(stage, rows, transforms[:length]))
                    log(self._logged(f"{key} to {length}", stage, transforms[:length]), part, False)
            given = self._rows_of(self._fed(stage, rows, transforms))
            rows = log(self._logged(key, stage, transforms), given, True)

    def _fed(self, stage: Any, rows: Rows, transforms: list[Any]) -> Any:
        """A copy of the stage that takes these rows."""
        columns = list(rows[0])
        source = self._dataset.GeneratorDataset([tuple(row.values()) for row in rows], columns, shuffle=False)
        fed = copy.copy(stage)
        fed.children, fed.parent, source.parent = [source], [], [fed]
        if transforms:
            fed.operations = transforms
        if hasattr(fed, "python_multiprocessing"):
            fed.python_multiprocessing, fed.num_parallel_workers = False, 1
        return fed

    def _rows_of(self, stage: Any) -> Rows:
        # The program has drawn more or fewer random numbers, by how far its pipeline had read ahead.
        random.seed(_SEED)
        np.random.seed(_SEED)
        iterator = stage.create_dict_iterator(num_epochs=1, output_numpy=True)
        try:
            return list(islice(_until_full(iterator), MAX_ROWS))
        finally:
            iterator.stop()

    def _logged(self, key: str, stage: Any, transforms: list[Any] | None = None) -> LoggedCall:
        """For a `map`, it is named after the last of these transforms."""
        making, operation = self._makings.get(stage), operation_of(stage)
        logged = LoggedCall(0, None, key, "stage", operation, type=operation)
        if transforms:
            last = transforms[-1]
            logged.name = getattr(last, "__name__", type(last).__name__)
            code = ", ".join(map(self._speller.object, transforms))
            logged.code = f"map([{code}], {stage.input_columns or None}, {stage.output_columns or None})"
        elif making and stage.children:
            values = [*map(self._speller.value, making.arguments[1:])]
            values += [f"{name}={self._speller.value(each)}" for name, each in making.keywords.items()]
            logged.code = f"{operation}({', '.join(values)})"
        else:
            logged.code = self._speller.object(stage) if making else UNKNOWN
        if making:
            logged.file, logged.line, logged.text = self._sites.source_line(making.path, making.site[1])
        return logged


def as_operands(rows: Rows, writer: CallWriter) -> Operands:
    """Each is named "yROW COLUMN"."""
    return {
        f"y{number} {column}": Operand(writer.store(*tensors.read(value)), is_forced=True)
        for number, row in enumerate(rows)
        for column, value in row.items()
        if isinstance(value, (np.ndarray, np.generic))
    }


def as_rows(operands: Operands) -> Rows:
    rows: dict[str, dict[str, Any]] = {}
    for name, operand in operands.items():
        number, _, column = name.partition(" ")
        rows.setdefault(number, {})[column] = operand.array and operand.array.load()
    return list(rows.values())


def _until_full(rows: Any) -> Iterator[dict[str, Any]]:
    size = 0
    for row in rows:
        yield row
        size += sum(getattr(each, "nbytes", 0) for each in row.values())
        if size > MAX_BYTES:
            return
