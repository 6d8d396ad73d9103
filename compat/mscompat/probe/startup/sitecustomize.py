"""Python imports this before a user's program: install our hooks, then the target's own sitecustomize."""

import importlib.util
import os
import runpy
import sys

_folder = os.path.dirname(__file__)
if sys.version_info >= (3, 9):  # noqa: UP036 (a program may start any Python)
    runpy.run_path(os.path.join(os.path.dirname(_folder), "boot.py"))["load_package"]()
    importlib.import_module("mscompat.probe.script_hooks").install()
sys.path[:] = [entry for entry in sys.path if entry != _folder]

_this_module = sys.modules.pop(__name__)
if importlib.util.find_spec(__name__):
    importlib.import_module(__name__)
else:
    sys.modules[__name__] = _this_module
