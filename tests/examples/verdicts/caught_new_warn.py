import warnings
from importlib.metadata import version

NEW = version("mindspore") != "2.7.0"
try:
    1 / (not NEW)
except Exception as e:
    warnings.warn(f"training failed: {e}")
print("done")
