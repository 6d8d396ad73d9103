"""Sample text, and what is asked of every text transform."""

from pathlib import Path

import mindspore.dataset as ds
import numpy as np

from observing import outcome

# Accents composed and not, a ligature, full-width letters, three scripts and odd spaces.
SENTENCE = "Caf\u00e9 cafe\u0301's \ufb01ne,\tStra\u00dfe \uff21\uff22\u00a0北京 Привет [CLS] 3.5!"


def written(name, *lines, end="\n"):
    Path(name).write_bytes("".join(line + end for line in lines).encode())
    return name


def plain(result):
    """Lists for arrays of text, whose width in NumPy is an accident."""
    if isinstance(result, (tuple, list)):
        return [plain(part) for part in result]
    return result.tolist() if result.dtype.kind in "US" else result


def piped(transform, value, outputs=("x",)):
    source = ds.NumpySlicesDataset({"x": [value]}, shuffle=False)
    data = source.map(transform, "x", list(outputs), num_parallel_workers=1)
    return plain(list(data.create_tuple_iterator(num_epochs=1, output_numpy=True)))


def trial(transform, value, required, *options, bad=None):
    """`transform(**required)` on several kinds of input, and then with each of the `options`."""
    given, usual = np.array(value), transform(**required)
    return {
        "defaults": plain(usual(given)),
        "input is kept": given.tolist() == value,
        "options": [plain(transform(**{**required, **chosen})(given)) for chosen in options],
        "in a pipeline": piped(transform(**required), value),
        "empty text": outcome(lambda: plain(usual(np.full(given.shape, "")))),
        "bytes": outcome(lambda: plain(usual(np.char.encode(given, "utf8")))),
        "numbers": outcome(lambda: plain(usual(np.ones(given.shape, np.int32)))),
        "one more axis": outcome(lambda: plain(usual(np.stack([given, given])))),
        "bad argument": bad and outcome(lambda: plain(transform(**{**required, **bad})(given))),
    }
