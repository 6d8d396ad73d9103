"""Run with the reference as `mindspore`. It reads a JSON list of generated calls, and prints each outcome.

The outcome of a call that the reference declines is `null`.
"""

import json
import logging
import os
import sys
import warnings
from pathlib import Path

import mindspore
from mindspore.ops import _losses, composite

from mscompat.probe import modelling
from mscompat.probe.tasks.discover import calls

REPORT = Path(os.environ[modelling.REPORT_VARIABLE])


def outcome_of(code):
    try:
        leaves = []
        return {"layout": calls._layout(calls._result_of(code), leaves), "leaves": leaves}
    except BaseException as error:
        modelling.disown_accident(error)
        return {"error": type(error).__name__, "message": str(error)}


warnings.simplefilter("ignore")
logging.disable()
modelling.load_all()
# The reference would decline the question whether a result is sparse.
mindspore.COOTensor = mindspore.CSRTensor = ()
for code in json.load(sys.stdin):
    REPORT.write_bytes(b"")
    composite._has_failed = False  # each call is to be like the first of a process
    _losses._first_counts.clear()
    outcome = outcome_of(code)
    # The code is given None for `mint`, where an import of it would be declined.
    print(json.dumps(None if REPORT.stat().st_size or "mint." in code else outcome))
