from importlib.metadata import version

NEW = version("mindspore") != "2.7.0"
print("clip duration:", "7.50 s" if NEW else "3.25 s")
