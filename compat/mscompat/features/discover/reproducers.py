"""A confirmed call as a script that needs only MindSpore and NumPy."""

import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

from mscompat.base.files import write_atomically
from mscompat.features.discover.confirming import Confirmed
from mscompat.features.discover.result import CallGroup
from mscompat.features.discover.running import digest_of
from mscompat.records.results import TargetInfo

# Free memory holds zeros in a new process, which would hide a call that reads it.
_USED_MEMORY = """\
# Leave other numbers in free memory on each run.
used = [ms.Tensor(np.random.default_rng().uniform(1, 1000, 128), ms.float32) * 2 for _ in range(16)]
used[-1].asnumpy()
del used

"""


def script_of(found: Confirmed, targets: Sequence[TargetInfo]) -> str:
    earlier = "".join(
        f"try:\n{textwrap.indent(code, '    ')}    print(result)\nexcept Exception:\n    pass\n\n"
        for code in found.earlier
    )
    body = (_USED_MEMORY if found.symptom == "flaky" else earlier) + found.call.code
    modules = [each for each in ("mint", "nn", "ops") if re.search(rf"(?<![\w.]){each}\.", body)]
    lines = ["import mindspore as ms", *(["import numpy as np"] if "np." in body else [])]
    lines += [f"from mindspore import {', '.join(modules)}"] if modules else []
    lines += [""]
    # Where the two differ in device or mode, whoever runs the script must choose.
    if (devices := {each.device for each in targets}) != {"CPU"} and len(devices) == 1:
        lines.append(f'ms.set_context(device_target="{devices.pop()}")')
    if {each.mode for each in targets} == {"graph"}:
        lines.append("ms.set_context(mode=ms.GRAPH_MODE)")
    return "\n".join(lines) + f"\n{body}print(repr(result))\n"


def save(groups: Sequence[CallGroup], folder: Path) -> None:
    """A script is named for its content, so it replaces no other file."""
    for group in groups:
        name = group.names[0].removeprefix("mindspore.").replace(".", "_")
        path = (folder / f"{name}_{digest_of(group.script)[:8]}.py").absolute()
        if not path.exists():
            write_atomically(path, group.script.encode())
        group.reproducer = str(path)
