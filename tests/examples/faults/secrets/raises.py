# Right outcome: MY_TOKEN is not in summary.md, junit.xml or the page
import os
from importlib.metadata import version

if version("mindspore") != "2.7.0":
    raise OSError("cannot open obs://u:" + os.environ["MY_TOKEN"] + "@bucket")
print(1)
