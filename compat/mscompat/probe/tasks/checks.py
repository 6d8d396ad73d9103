"""The cases that identify a target and that `doctor` runs. Each imports what it needs itself."""

from __future__ import annotations

import enum
import importlib.util
import json
import os
import platform
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from itertools import islice
from urllib.parse import unquote, urlsplit

from mscompat.probe.marker import case

_MAX_SEARCHED_FILES = 20_000


@case
def interpreter() -> str:
    """What can be known even where MindSpore fails to import."""
    packages: dict[str, str] = {}
    for distribution in metadata.distributions():
        if distribution.metadata["Name"]:  # the first on the path is the one that gets imported
            packages.setdefault(distribution.metadata["Name"], distribution.version)
    return json.dumps(
        {"python": platform.python_version(), "architecture": platform.machine(), "packages": packages}
    )


@case
def identity() -> str:
    import mindspore as ms

    return json.dumps(
        {
            **json.loads(interpreter()),
            "version": ms.__version__,
            "location": os.path.dirname(os.path.realpath(ms.__file__)),
            "own_words": {
                ms.__version__: "<version>",
                sys.version: "<version>",
                sys.executable: "<python>",
                os.path.dirname(os.path.dirname(ms.__file__)): "<site-packages>",
                **({} if sys.prefix in ("/usr", "/usr/local") else {sys.prefix: "<environment>"}),
            },
            "editable": [each for each in _editable_folders() if not ms.__file__.startswith(each + os.sep)],
            "device": ms.get_context("device_target"),
            "mode": "graph" if ms.get_context("mode") == ms.GRAPH_MODE else "pynative",
        }
    )


def _editable_folders() -> list[str]:
    """Of the packages that are installed in place. Code there often keeps caches beside itself."""
    origins = (json.loads(each.read_text("direct_url.json") or "{}") for each in metadata.distributions())
    urls = (origin["url"] for origin in origins if origin.get("dir_info", {}).get("editable"))
    return [
        folder for url in urls if not __file__.startswith((folder := unquote(urlsplit(url).path)) + os.sep)
    ]


@case
def shims() -> str:
    """What the shims for the release in MSCOMPAT_LIKE can do here."""
    from mscompat.probe.modelling import RELEASE_VARIABLE
    from mscompat.shims import apply, preview

    done = (preview if RELEASE_VARIABLE in os.environ else apply)(os.environ["MSCOMPAT_LIKE"])
    return json.dumps({"like": done.like, "applied": done.applied, "skipped": done.skipped})


@case
def surface() -> str:
    from mscompat.probe.surface import members

    return json.dumps([(area, path, isinstance(value, enum.EnumMeta)) for area, path, value in members()])


@case
def imports() -> bool:
    import mindspore as ms

    return hasattr(ms, "Tensor")


@case
def lacks_pkg_resources() -> str:
    """A file in MSCOMPAT_FOLDERS, or a package that the user asked for, that needs it in vain."""
    if importlib.util.find_spec("pkg_resources"):
        return ""
    for folder in os.environ["MSCOMPAT_FOLDERS"].split(os.pathsep):
        for path in islice(_modules_in(folder), _MAX_SEARCHED_FILES):
            if _imports_pkg_resources(path):
                return os.path.relpath(path, folder)
    for package in (each for each in metadata.distributions() if each.read_text("REQUESTED") is not None):
        files = (
            each for each in package.files or () if each.suffix == ".py" and each.parts[0] != "mindspore"
        )
        # A package may hold such a module and never use it, so its import decides.
        for top in {each.parts[0] for each in files if _imports_pkg_resources(str(each.locate()))}:
            try:
                importlib.import_module(top.removesuffix(".py"))
            except Exception as error:
                if getattr(error, "name", None) == "pkg_resources":
                    return f"the package {package.metadata['Name']}"
    return ""


def _modules_in(top: str) -> Iterator[str]:
    """Only those at the top and in packages, so that no folder of data is read through."""
    for folder, inner, names in os.walk(top):
        is_near_top = folder == top or "__init__.py" in names or os.path.dirname(folder) == top
        is_environment = "pyvenv.cfg" in names or "conda-meta" in inner
        inner[:] = sorted(e for e in inner if is_near_top and not is_environment and not e.startswith("."))
        yield from (os.path.join(folder, e) for e in names if e.endswith(".py") and e != "setup.py")


def _imports_pkg_resources(path: str) -> bool:
    """At its top level, and so not under a `try`."""
    with suppress(OSError), open(path, "rb") as file:
        return bool(re.search(rb"(?m)^(\xef\xbb\xbf)?(import|from) pkg_resources\b", file.read()))
    return False


@case
def device() -> str:
    """The device that is set, or "CPU" if all that this release tells says that an operator ran there."""
    import mindspore as ms

    wanted = str(ms.get_context("device_target"))
    if wanted == "CPU":
        return wanted
    result = ms.Tensor([1.0]) + 1
    signs = [str(result.device).startswith(wanted)] if hasattr(result, "device") else []
    result.asnumpy()
    if hasattr(getattr(ms, "hal", None), "is_initialized"):
        signs.append(ms.hal.is_initialized(wanted))
    return wanted if any(signs) or not signs else "CPU"


@case
def operator() -> bool:
    import mindspore as ms

    return bool((ms.Tensor([1.0]) + 1).asnumpy().tolist() == [2.0])


@case
def pipeline() -> bool:
    import mindspore.dataset as ds

    # Plain numbers, not arrays: it is their conversion that NumPy 2 breaks on 2.0.0.
    data = ds.GeneratorDataset([0, 1, 2, 3], ["x"], shuffle=False)
    batches = data.map(lambda x: x * 2, "x").batch(2).create_tuple_iterator(num_epochs=1, output_numpy=True)
    return [batch.tolist() for (batch,) in batches] == [[0, 2], [4, 6]]


@case
def training() -> bool:
    import mindspore as ms
    import mindspore.dataset as ds
    import numpy as np

    net = ms.nn.Dense(1, 1, weight_init="ones", has_bias=False)
    rows = (np.ones((1, 1), np.float32), np.zeros((1, 1), np.float32))
    model = ms.train.Model(net, ms.nn.MSELoss(), ms.nn.SGD(net.trainable_params(), 0.25))
    model.train(1, ds.NumpySlicesDataset(rows, ["x", "y"]).batch(1), dataset_sink_mode=False)
    return bool(np.allclose(net.weight.asnumpy(), 0.5))  # 1 - 0.25 * 2
