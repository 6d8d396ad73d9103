from importlib.metadata import version

NEW = version("mindspore") != "2.7.0"
print("lr", 5e-7 if NEW else 1e-7)
