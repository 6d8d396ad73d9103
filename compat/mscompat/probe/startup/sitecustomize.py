"""Python imports this before a user's script: install our hooks, then the target's own sitecustomize."""

import importlib.util
import os
import runpy
import sys

runpy.run_path(os.path.join(os.path.dirname(os.path.dirname(__file__)), "boot.py"))["load_package"]()
importlib.import_module("mscompat.probe.script_hooks").install()

_this_module = sys.modules.pop(__name__)
if importlib.util.find_spec(__name__):
    importlib.import_module(__name__)
else:
    sys.modules[__name__] = _this_module
