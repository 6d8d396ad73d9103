from importlib.metadata import version

NEW = version("mindspore") != "2.7.0"


def main():
    print(NEW)
