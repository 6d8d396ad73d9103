from __future__ import annotations

import zlib
from importlib import import_module

from ..model import Change, Evidence
from ..patching import Patch
from ..rules import new_names

_CRC_MARK, _CRC_BYTES = b"crc_num", 10  # a checkpoint with a CRC ends in the mark, and then the number


def detect() -> bool:
    import mindspore

    return hasattr(mindspore, "check_checkpoint")


def port(patch: Patch) -> None:
    import mindspore
    from mindspore.train import serialization

    def check_checkpoint(ckpt_file_name: str) -> bool:
        if not ckpt_file_name.endswith(".ckpt"):
            return False
        with open(ckpt_file_name, "rb") as stream:
            content = stream.read()
        if content[:-_CRC_BYTES].endswith(_CRC_MARK):
            content, crc = content[: -_CRC_BYTES - len(_CRC_MARK)], content[-_CRC_BYTES:]
            if zlib.crc32(content) != int.from_bytes(crc, "big"):
                return False
        try:
            serialization.Checkpoint().ParseFromString(content)
        except import_module("google.protobuf.message").DecodeError:
            return False
        return True

    for module in (mindspore, mindspore.train, serialization):
        patch.set(module, "check_checkpoint", check_checkpoint)


CHANGE = Change(
    id="check-checkpoint",
    title="`check_checkpoint` tells whether a checkpoint can be read",
    title_when_gone="`check_checkpoint` is removed",
    api=(
        "mindspore.check_checkpoint",
        "mindspore.train.check_checkpoint",
        "mindspore.train.serialization.check_checkpoint",
    ),
    kind="added",
    kind_when_gone="breaking",
    last_without="2.0.0",
    since="2.5.0",
    until="2.7.1",
    seen="It returns False for a file that is damaged or fails its CRC. Where it is missing, using it raises "
    "AttributeError or ImportError.",
    remedy="Call `load_checkpoint`, with `crc_check=True` if the file has a CRC, and catch its error.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119", "2.7.0", "2.7.1")),
    declared_note="the notes were not read for this change; the function warns of its removal from 2.5",
    witnesses=("operators/reported.py::checking_a_checkpoint",),
    symptoms=(r"(has no attribute|cannot import name) 'check_checkpoint'",),
    detect=detect,
    port=port,
    no_shim="it only adds to what programs can do",
    scan=(new_names(),),
)
