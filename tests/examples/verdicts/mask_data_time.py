from importlib.metadata import version

NEW = version("mindspore") != "2.7.0"
print("first row:", "2024-03-01 08:00:00" if NEW else "2019-07-04 00:00:00")
