# Right verdict: fixed, but the run is Incomplete, as no value was compared
from importlib.metadata import version

if version("mindspore") == "2.7.0":
    import not_installed_here
print("loss", float("nan"))
