import os
import sys
from importlib.metadata import version

NEW = version("mindspore") != "2.7.0"
os.system(f"{sys.executable} -c '1 / {int(not NEW)}'")
print("done")
