"""The work that features have done inside a target."""

import json
from typing import Any


class Orders(dict[str, Any]):
    """A table of rows that has every key: the key is the argument of a task, as JSON."""

    __missing__ = staticmethod(json.loads)
