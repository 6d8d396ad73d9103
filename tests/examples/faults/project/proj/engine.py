# Right verdict for checks/project_logging.py, with --pythonpath .: changed
import logging
import os
from importlib.metadata import version

NEW = version("mindspore") != "2.7.0"
ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def evaluate():
    logging.getLogger(__name__).info("accuracy %s", 0.11 if NEW else 0.93)


def save():
    open(os.path.join(ROOT, "best.ckpt"), "w").write("overwritten by " + version("mindspore"))


def cached():
    path = os.path.join(ROOT, "features.cache")
    if not os.path.exists(path):
        open(path, "w").write(str(0.11 if NEW else 0.93))
    return open(path).read()
