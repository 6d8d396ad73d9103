"""The calls that a run made, with their tensors. The files last for one command, so they have no version.

    RUN-STREAM.calls   a line of JSON for the stream, and then one for each event
    RUN-STREAM.npy     the arrays, one after another in NumPy's format

A call is written as it begins, so that a crash shows where it was. The runs of one search share a folder, and
an array that an earlier run has stored is not stored again.
"""

from __future__ import annotations

from typing import Literal

# A "read" takes values out of MindSpore, as `asnumpy` does. A "stage" is one operation of a data pipeline.
Kind = Literal["layer", "operator", "read", "gradient", "compiled", "batch", "stage"]
