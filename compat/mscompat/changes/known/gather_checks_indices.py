from __future__ import annotations

from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..support.layers import require_cpu


def undo(patch: Patch) -> None:
    from mindspore import nn, ops

    require_cpu()
    current = nn.Embedding.construct

    def construct(self: Any, ids: Any) -> Any:
        if self.use_one_hot:
            return current(self, ids)
        size = self.embedding_table.shape[0]
        is_inside = ops.logical_and(ids >= -size, ids < size)
        rows = current(self, ops.select(is_inside, ids, ops.zeros_like(ids)))
        return rows * is_inside.expand_dims(-1).astype(rows.dtype)

    patch.set(nn.Embedding, "construct", construct)


CHANGE = Change(
    id="gather-checks-indices",
    title="On the CPU, an index beyond the table raises, where it gave zeros",
    api=("mindspore.nn.Embedding", "mindspore.ops.gather"),
    kind="breaking",
    since="2.5.0",
    seen="An id of `vocab_size` or more gave a row of zeros. It now raises RuntimeError.",
    remedy="Enlarge the table, or map such ids to `padding_idx`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=("surface/layers/mistakes.py::doubtful_input[Embedding beyond its table]",),
    last_without="2.0.0",
    symptoms=(r"RuntimeError: For 'Gather', the 'input_indices' should be in the range",),
    undo=undo,
    shim_limits="It covers Embedding, and not the function or the primitive.",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*", "broke", error="For 'Gather', the 'input_indices' should be in the range"),),
)
