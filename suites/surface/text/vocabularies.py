"""Vocabularies, word vectors and SentencePiece models."""

import warnings

import mindspore.dataset as ds
import numpy as np
from mindspore.dataset import text
from wording import piped, plain, trial, written

from mscompat import case
from observing import files_left, outcome

LINES = ["the cat sat on the mat", "the dog sat on the log", "a cat and a dog met", "dogs chase the cats"]
SPECIAL = ["<pad>", "<unk>"]


def lines():
    return ds.TextFileDataset(written("corpus.txt", *LINES), shuffle=False, num_parallel_workers=1)


def words():
    return lines().map(text.WhitespaceTokenizer(), num_parallel_workers=1)


def word_file(**options):
    return written("vocab.txt", "the,9", "cat,4", "na\u00efve,1", **options)


# Each row: a vocabulary by default, some with options, and one that is wrongly asked for.
VOCABULARIES = {
    "from_list": (
        lambda: text.Vocab.from_list(["the", "cat"]),
        lambda: text.Vocab.from_list(["the", "cat"], SPECIAL),
        lambda: text.Vocab.from_list(["the", "cat"], SPECIAL, special_first=False),
        lambda: text.Vocab.from_list(["the", "the"]),
    ),
    "from_dict": (
        lambda: text.Vocab.from_dict({"the": 1, "cat": 0, "sat": 70000}),
        lambda: text.Vocab.from_dict({"the": -1}),
    ),
    "from_file": (
        lambda: text.Vocab.from_file(word_file()),
        lambda: text.Vocab.from_file(word_file(), ",", 2, SPECIAL, special_first=False),
        lambda: text.Vocab.from_file(word_file(end="\r\n"), special_tokens=SPECIAL),
        lambda: text.Vocab.from_file(word_file(), ",", special_tokens=["cat"]),
    ),
    "from_dataset": (
        lambda: text.Vocab.from_dataset(words()),
        lambda: text.Vocab.from_dataset(words(), ["text"], (2, 4), 3, SPECIAL, special_first=False),
        lambda: text.Vocab.from_dataset(words(), freq_range=(None, 1), special_tokens=SPECIAL),
        lambda: text.Vocab.from_dataset(words(), ["absent"]),
    ),
}


@case(each=VOCABULARIES)
def vocabulary(makers):
    usual, *others, wrong = makers
    vocab = usual()
    vocab.vocab().clear()  # a copy, or the vocabulary's own?
    return {
        "defaults": vocab.vocab(),
        "options": [make().vocab() for make in others],
        "ids": [vocab.tokens_to_ids(each) for each in ("cat", ["the", "absent"], np.array(["cat"]), [])],
        "tokens": [vocab.ids_to_tokens(each) for each in (1, [0, 99], np.array([1]), [])],
        "negative id": outcome(lambda: vocab.ids_to_tokens(-1)),
        "bad argument": outcome(lambda: wrong().vocab()),
    }


DEPRECATED = {
    "build_vocab": lambda data: data.build_vocab(["text"], (1, 9), 5, SPECIAL, True),
    "build_sentencepiece_vocab": lambda data: data.build_sentencepiece_vocab(
        ["text"], 24, 1.0, text.SentencePieceModel.CHAR, {}
    ),
}


@case(each=DEPRECATED)
def deprecated_builder(build):
    data = lines()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = build(data)
    return type(result), [each.category for each in caught if "build_" in str(each.message)]


VECTOR_LINES = ["the 0.5 -1.25 3", "cat 0.1 0.2 0.3", "sat 1e-3 2 -7"]
NGRAM_LINES = ["2gram-th 1 2 3", "3gram-the 0.5 0.25 0", "2gram-#BEGIN#c -1 0 4", "2gram-at 8 8 1"]
VECTORS = {
    "Vectors": (text.Vectors, "vectors.txt", VECTOR_LINES),
    "GloVe": (text.GloVe, "glove.6B.3d.txt", VECTOR_LINES),
    "FastText": (text.FastText, "wiki.vec", ["3 3", *VECTOR_LINES]),
    "CharNGram": (text.CharNGram, "charNgram.txt", NGRAM_LINES),
}


@case(each=VECTORS)
def to_vectors(row):
    kind, name, content = row
    seen = trial(
        text.ToVectors,
        ["the", "CAT", "sat", "dog"],
        {"vectors": kind.from_file(written(name, *content))},
        {"unk_init": [-1.0, -2.0, -3.0], "lower_case_backup": True},
        {"vectors": kind.from_file(name, max_vectors=2)},
        bad={"unk_init": [1.0]},
    )
    seen["other file name"] = outcome(lambda: type(kind.from_file(written("other.txt", *content))))
    seen["ragged file"] = outcome(lambda: type(kind.from_file(written(name, *content, "short 1 2"))))
    return seen


QUIET = {"num_threads": "1", "minloglevel": "2"}
STRING, INT = text.SPieceTokenizerOutType.STRING, text.SPieceTokenizerOutType.INT
SENTENCE_PIECES = {
    "UNIGRAM": (text.SentencePieceModel.UNIGRAM, 22),
    "BPE": (text.SentencePieceModel.BPE, 30),
    "CHAR": (text.SentencePieceModel.CHAR, 18),
    "WORD": (text.SentencePieceModel.WORD, 10),
}


@case(each=SENTENCE_PIECES)
def sentence_pieces(row):
    model_type, size = row
    vocab = text.SentencePieceVocab.from_file([written("corpus.txt", *LINES)], size, 1.0, model_type, QUIET)
    return trial(
        text.SentencePieceTokenizer,
        "the cats  met a frog",
        {"mode": vocab, "out_type": STRING},
        {"out_type": INT},
        bad={"out_type": text.SPieceTokenizerLoadType.FILE},
    )


@case
def sentence_pieces_from_a_dataset_are_saved():
    vocab = text.SentencePieceVocab.from_dataset(
        lines(), ["text"], 30, 1.0, text.SentencePieceModel.BPE, QUIET
    )
    return {
        "returned": text.SentencePieceVocab.save_model(vocab, ".", "pieces.model"),
        "files": files_left(),
        "from memory": plain(text.SentencePieceTokenizer(vocab, STRING)("the cats met")),
        "from the file": piped(text.SentencePieceTokenizer("./pieces.model", INT), "the cats met"),
        "missing file": outcome(lambda: text.SentencePieceTokenizer("./absent.model", INT)("the")),
    }
