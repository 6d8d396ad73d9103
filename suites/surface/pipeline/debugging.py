"""Debug mode and its hooks, and the utilities for looking at data."""

import contextlib
import io
from pathlib import Path

import mindspore.dataset as ds
import numpy as np
from mindspore.dataset import debug, transforms, utils

from mscompat import case
from observing import outcome
from pipelines import column, epochs, numbers


def doubled_then_padded():
    def double(x):
        return x * 2

    data = ds.NumpySlicesDataset({"x": [[1], [2]]}, shuffle=False)
    return data.map([double, transforms.PadEnd([2], 9)], "x", num_parallel_workers=1)


@case
def own_hook():
    seen = []

    class Recording(debug.DebugHook):
        def compute(self, *args):
            seen.append([values.tolist() for values in args[0]])

    ds.config.set_debug_mode(True, [Recording()])
    return {"rows": column(doubled_then_padded()), "seen": seen}


HOOKS = {
    "PrintDataHook": lambda: [debug.PrintDataHook()],
    "PrintMetaDataHook": lambda: [debug.PrintMetaDataHook()],
}


@case(each=HOOKS)
def printing_hook(make):
    ds.config.set_debug_mode(True, make())
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        values = column(doubled_then_padded())
    return {"rows": values, "printed": printed.getvalue().splitlines()}


@case
def hook_outside_debug_mode():
    return column(numbers(3).map([np.negative, debug.PrintDataHook()], "x"))


DEBUGGED = {
    "shuffled source": lambda: numbers(6, shuffle=True),
    "shuffle": lambda: numbers(6).shuffle(3),
    "cut and joined": lambda: (numbers(5).skip(1).take(3) + numbers(2)).repeat(2).batch(4),
}


@case(each=DEBUGGED)
def in_debug_mode(build):
    ds.config.set_debug_mode(True)
    return {"epochs": epochs(build(), 2), "seed": ds.config.get_seed()}


@case
def line_reader():
    Path("lines.txt").write_bytes(b"first\r\n\nthird, with a comma\nno newline")
    Path("empty.txt").touch()
    reader = utils.LineReader("lines.txt")
    backwards = [reader.readline(line) for line in range(reader.len(), 0, -1)]
    reader.close()
    return {
        "backwards": backwards,
        "after closing": reader[1],
        "line zero": outcome(lambda: reader.readline(0)),
        "past the end": outcome(lambda: reader.readline(5)),
        "empty": len(utils.LineReader("empty.txt")),
        "missing": outcome(lambda: utils.LineReader("missing.txt").len()),
    }


@case(may_raise=ImportError)
def drawing_boxes_is_refused_without_opencv():
    image, boxes, labels = np.zeros((6, 8, 3), np.uint8), np.array([[1, 1, 4, 3]]), np.array([[0]])
    return utils.imshow_det_bbox(image, boxes, labels, class_names=["a"], show=False, out_file="boxes.png")
