"""Bring the JSON of a stored pipeline up to date as it is deserialized."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from typing import Any

from ..patching import Patch

Node = dict[str, Any]


def update_when_read(patch: Patch, update: Callable[[Node], Node]) -> None:
    """Pass each object in the JSON through `update`. The user's dict or file stays as it is."""
    from mindspore.dataset.engine.datasets import DeserializedDataset

    @patch.wrap(DeserializedDataset, "parse")
    def parse(original: Callable[..., Any], self: Any, *args: Any, **kwargs: Any) -> Any:
        # `self` is the copy that MindSpore makes of a pipeline to build it.
        if isinstance(self.input_obj, dict):
            self.input_obj = json.loads(json.dumps(self.input_obj), object_hook=update)
        elif os.path.isfile(self.input_obj):
            with open(self.input_obj, encoding="utf-8-sig") as file:
                self.input_obj = json.load(file, object_hook=update)
        return original(self, *args, **kwargs)
