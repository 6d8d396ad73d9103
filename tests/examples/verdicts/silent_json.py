import json
from importlib.metadata import version

NEW = version("mindspore") != "2.7.0"
json.dump({"acc": 0.1 if NEW else 0.9}, open("metrics.json", "w"))
print("saved metrics.json")
