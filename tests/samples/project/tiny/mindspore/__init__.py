"""Just enough of a package for `api --record` to take a small snapshot of."""

from mindspore.layers import Dense

__all__ = ["Dense", "get_context"]
__version__ = "2.10.0"
GRAPH_MODE = 0


def get_context(key, /, *, default=None):
    return {"device_target": "CPU", "mode": 1}.get(key, default)
