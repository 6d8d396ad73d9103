"""Transforms of token sequences, and conversions."""

import mindspore as ms
import numpy as np
from mindspore.dataset import text
from wording import plain, trial

from mscompat import case
from observing import outcome

TOKENS = ["the", "na\u00efve", "cat", "sat"]

SEQUENCES = {
    "AddToken": lambda: trial(text.AddToken, TOKENS, {"token": "<s>"}, {"begin": False}, bad={"token": 1}),
    "Lookup": lambda: trial(
        text.Lookup,
        TOKENS,
        {"vocab": text.Vocab.from_list(["cat", "the", "sat"], ["<unk>"]), "unknown_token": "<unk>"},
        *({"data_type": dtype} for dtype in (ms.int64, ms.uint8, ms.float16)),
        bad={"unknown_token": None},
    ),
    "Ngram": lambda: trial(
        text.Ngram,
        TOKENS,
        {"n": 2},
        {"n": [1, 3], "left_pad": ("<", 2), "right_pad": (">", 1), "separator": "-"},
        {"n": 5},
        bad={"n": 0},
    ),
    "SlidingWindow": lambda: trial(
        text.SlidingWindow, TOKENS, {"width": 2}, {"width": 3, "axis": -1}, {"width": 5}, bad={"axis": 1}
    ),
    "ToNumber": lambda: trial(
        text.ToNumber,
        ["1", "-20", " 3.75", "1e2"],
        {"data_type": ms.float32},
        *({"data_type": dtype} for dtype in (ms.float16, ms.float64, ms.int8, ms.int64)),
        bad={"data_type": ms.uint8},
    ),
    "Truncate": lambda: trial(
        text.Truncate, TOKENS, {"max_seq_len": 3}, {"max_seq_len": 9}, bad={"max_seq_len": 0}
    ),
}


@case(each=SEQUENCES)
def transformed(observe):
    return observe()


@case
def pair_is_truncated():
    long, short = np.arange(5, dtype=np.int32), np.array([0.5, 1.5], np.float16)
    return {
        "by limit": [text.TruncateSequencePair(limit)(long, short) for limit in (9, 5, 3)],
        "equal lengths": plain(text.TruncateSequencePair(5)(TOKENS, TOKENS)),
        "inputs afterwards": (long, short),
        "one sequence": outcome(lambda: text.TruncateSequencePair(3)(long)),
    }


@case
def numbers_at_the_limits():
    limits = [("128", ms.int8), ("70000", ms.float16), ("1e39", ms.float32), ("nan", ms.float32)]
    limits += [("-inf", ms.float64), ("0x10", ms.int32), ("12abc", ms.int32), (str(2**64 - 1), ms.uint64)]
    return {
        "largest int64": text.ToNumber(ms.int64)(str(2**63 - 1)),
        **{word: outcome(lambda word=word, to=to: text.ToNumber(to)(word)) for word, to in limits},
    }


@case
def to_bytes_and_back():
    words = np.array(TOKENS)
    return {
        "to_bytes": [text.to_bytes(words), text.to_bytes(words, "latin1")],
        "to_str": [text.to_str(text.to_bytes(words)), text.to_str(text.to_bytes(words), "latin1")],
        "lists": [outcome(lambda: text.to_bytes(TOKENS)), outcome(lambda: text.to_str([b"a"]))],
    }
