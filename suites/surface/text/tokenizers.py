"""Tokenizers, and the transforms that clean text for them."""

import numpy as np
from mindspore.dataset import text
from wording import SENTENCE, piped, plain, trial, written

from mscompat import case
from observing import outcome

OFFSETS = {"with_offsets": True}
PIECES = ["[UNK]", "[CLS]", "?", "cafe", "Caf", "##\u00e9", "fi", "##ne", "@@ne", "北", "京", ",", "'", "s"]
WIKI = "[[Paris|The city]] has 21 &amp; {{cite}} BRIDGES.<ref>A book</ref> Old"


def pieces():
    return {"vocab": text.Vocab.from_list(PIECES)}


TOKENIZERS = {
    "BasicTokenizer": lambda: trial(
        text.BasicTokenizer,
        SENTENCE,
        {},
        dict(OFFSETS, lower_case=True),
        {
            "keep_whitespace": True,
            "normalization_form": text.NormalizeForm.NFKC,
            "preserve_unused_token": False,
        },
        bad={"normalization_form": "NFC"},
    ),
    "BertTokenizer": lambda: trial(
        text.BertTokenizer,
        SENTENCE,
        pieces(),
        dict(OFFSETS, lower_case=True, unknown_token="?"),
        {
            "normalization_form": text.NormalizeForm.NFKC,
            "suffix_indicator": "@@",
            "preserve_unused_token": False,
        },
        {"max_bytes_per_token": 3, "keep_whitespace": True},
        bad={"vocab": PIECES},
    ),
    "PythonTokenizer": lambda: trial(
        text.PythonTokenizer,
        SENTENCE,
        {"tokenizer": str.split},
        {"tokenizer": lambda line: line.split(",")},
        bad={"tokenizer": int},
    ),
    "RegexTokenizer": lambda: trial(
        text.RegexTokenizer,
        SENTENCE,
        {"delim_pattern": r"\s+|\p{P}"},
        dict(OFFSETS, keep_delim_pattern=r"\p{P}"),
        bad={"delim_pattern": "("},
    ),
    "UnicodeCharTokenizer": lambda: trial(
        text.UnicodeCharTokenizer, "e\u0301 北\U0001f600", {}, OFFSETS, bad={"with_offsets": 1}
    ),
    "UnicodeScriptTokenizer": lambda: trial(
        text.UnicodeScriptTokenizer,
        SENTENCE,
        {},
        dict(OFFSETS, keep_whitespace=True),
        bad={"keep_whitespace": "yes"},
    ),
    "WhitespaceTokenizer": lambda: trial(
        text.WhitespaceTokenizer, SENTENCE, {}, OFFSETS, bad={"with_offsets": None}
    ),
    "WordpieceTokenizer": lambda: trial(
        text.WordpieceTokenizer,
        ["Caf\u00e9", "fine", "finest"],
        pieces(),
        dict(OFFSETS, suffix_indicator="@@", unknown_token=""),
        {"max_bytes_per_token": 4},
        bad={"max_bytes_per_token": -1},
    ),
}


@case(each=TOKENIZERS)
def tokenized(observe):
    return observe()


CLEANERS = {
    "CaseFold": lambda: trial(text.CaseFold, SENTENCE, {}),
    "FilterWikipediaXML": lambda: trial(text.FilterWikipediaXML, [WIKI, "#redirect [[Paris]]"], {}),
    "NormalizeUTF8": lambda: trial(
        text.NormalizeUTF8,
        SENTENCE,
        {},
        *({"normalize_form": form} for form in text.NormalizeForm),
        bad={"normalize_form": None},
    ),
    "RegexReplace": lambda: trial(
        text.RegexReplace,
        SENTENCE,
        {"pattern": r"(\p{Lu})(\w)", "replace": "$2$1"},
        {"replace_all": False},
        bad={"pattern": "["},
    ),
}


@case(each=CLEANERS)
def cleaned(observe):
    return observe()


@case
def newer_characters():
    """Letters and marks of Unicode 13 to 15, which show the version of the bundled ICU."""
    line = "a\U00030000b \u2c2f \U00010781 \U0001e030 \U0001fae8"
    transforms = (text.CaseFold, text.NormalizeUTF8, text.UnicodeScriptTokenizer, text.BasicTokenizer)
    return {transform.__name__: plain(transform()(line)) for transform in transforms}


CHINESE = "今天天气很好我们去公园"


def jieba_files():
    """A model that pairs up the characters that it does not know to be alone, and a dictionary."""
    never = -3.14e100
    start = [-0.5, never, never, -1.0]  # the states: beginning, end, middle, single
    moves = [[never, -0.2, -2, never], [-0.5, never, never, -1], [never, -0.4, -1, never], start]
    single = [",".join(f"{each}:{-1 if each in '很去' else -9}" for each in sorted(set(CHINESE)))]
    others = [",".join(f"{each}:-4" for each in sorted(set(CHINESE)))] * 3
    model = [" ".join(map(str, row)) for row in (start, *moves)] + others + single
    words = ["今天 50 t", "天天 5 d", "天气 40 n", "很好 20 a", "去 30 v"]
    return {"hmm_path": written("hmm.txt", *model), "mp_path": written("words.txt", *words)}


@case
def jieba_modes():
    modes = (dict(OFFSETS, mode=mode) for mode in text.JiebaMode)
    return trial(text.JiebaTokenizer, CHINESE, jieba_files(), *modes, bad={"hmm_path": "missing.txt"})


USER_WORDS = {
    "add_word": lambda tokenizer: [tokenizer.add_word("公园"), tokenizer.add_word("天天气", 9000)],
    "add_dict": lambda tokenizer: tokenizer.add_dict({"我们去": 10, "天气很": 1}),
    "add_dict-file": lambda tokenizer: tokenizer.add_dict(
        written("user.txt", "\ufeff我们 10", "", " 公园 ", "天天气 9000 n", end="\r\n")
    ),
}


@case(each=USER_WORDS)
def jieba_user_words(add):
    tokenizer = text.JiebaTokenizer(**jieba_files(), mode=text.JiebaMode.MP)
    return {
        "returned": add(tokenizer),
        "eager": plain(tokenizer(np.array(CHINESE))),
        "in a pipeline": piped(tokenizer, CHINESE),
        "negative frequency": outcome(lambda: tokenizer.add_word("公园", -1)),
    }


@case
def jieba_word_added_after_a_call():
    tokenizer = text.JiebaTokenizer(**jieba_files(), mode=text.JiebaMode.MP)
    before = plain(tokenizer(CHINESE))
    tokenizer.add_word("公园")
    return before, plain(tokenizer(CHINESE))
