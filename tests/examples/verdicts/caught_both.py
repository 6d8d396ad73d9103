import traceback
from importlib.metadata import version

NEW = version("mindspore") != "2.7.0"
try:
    open("data/train.csv")
    print(NEW)
except Exception:
    traceback.print_exc()
