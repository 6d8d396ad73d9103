"""Writes a set of chunks."""

import sys

import numpy as np

ROWS = [
    (np.full((2, 2), n, np.float32), {"name": f"row {n}", "raw": b"\x00"}, [n, None, 0.5]) for n in range(5)
]

if __name__ == "__main__":
    from mscompat import chunks

    chunks.split(ROWS, sys.argv[1], rows=2)
