"""The 19 text sources."""

import json
from functools import partial

from survey import Source, lines

from mscompat import case


def sentences(part, count):
    return [f"{part} sentence {n}, naïve" for n in range(count)]


def labelled_csv(columns=3):
    def line(part, n):
        fields = [n + 1, f"{part} title, {n}", f'a ""quoted"" {part}\\n{n}', "its answer"]
        return ",".join(f'"{field}"' for field in (fields[:columns] if columns > 2 else fields[::2]))

    return {f"{part}.csv": lines(*(line(part, n) for n in range(count))) for part, count in PARTS.items()}


def plain_text(pattern):
    return {
        pattern.format(part): lines(*(f" {text} <unk> " for text in sentences(part, count)), "", " ")
        for part, count in {"train": 3, "valid": 1, "test": 1}.items()
    }


def tagged_words(pattern, separator, parts):
    def sentence(part, n):
        return lines(separator.join([f"{part}{n}", "NN", "B-NP"]), separator.join([".", "PUNCT", "O"]), "")

    return {pattern.format(part): "".join(sentence(part, n) for n in range(2)) for part in parts}


def clue():
    target = {"span1_index": 0, "span2_index": 4, "span1_text": "猫", "span2_text": "它"}
    tasks = {
        "afqmc": {"sentence1": "花呗", "sentence2": "借呗"},
        "tnews": {"label_desc": "news_tech", "sentence": "手机", "keywords": "a,b"},
        "iflytek": {"label_des": "地图", "sentence": "导航"},
        "wsc": {"target": target, "idx": 3, "text": "猫饿了，它叫"},  # noqa: RUF001
        "csl": {"abst": "摘要", "keyword": ["水", "土"]},
    }
    return {
        f"{task}.json": lines(
            *(
                json.dumps({"id": n, "label": str(n), **fields}, ensure_ascii=False)
                for n in range(5 if task == "afqmc" else 1)
            )
        )
        for task, fields in tasks.items()
    }


def en_wik9():
    return {"enwik9": lines("<page>", "  <title>Naïve</title>", "", "  <id>1</id>", "</page>")}


def imdb():
    names = ["train/pos/0_9", "train/pos/10_7", "train/neg/0_3", "test/pos/0_10", "test/neg/1_2"]
    return {f"{name}.txt": f"Review {name}.<br />Naïve!" for name in names}


def iwslt(year, folder, sets):
    files = {}
    for pair in ("de-en", "en-de"):
        at = folder.format(*pair.split("-"))
        for language in ("de", "en"):
            texts = [f" {text} " for text in sentences(f"{pair}.{language}", 5)]
            files[f"{at}/train.tags.{pair}.{language}"] = lines("<talkid>1</talkid>", *texts)
            for name in sets:
                segment = f'<seg id="1"> {name} &amp; {language} </seg>'
                document = f'<mteval><srcset><doc docid="1"><title>t</title>{segment}</doc></srcset></mteval>'
                files[f"{at}/IWSLT{year}.TED.{name}.{pair}.{language}.xml"] = document
    return files


def multi30k():
    parts = {"training/train": 3, "validation/val": 1, "mmt16_task1_test/test": 1}
    return {
        f"{part}.{language}": lines(*sentences(f"{part} {language}", count))
        for part, count in parts.items()
        for language in ("en", "de")
    }


def squad():
    def document(part, count):
        answers = [{"text": "Paris", "answer_start": 3}, {"text": "In Paris", "answer_start": 0}]
        questions = [{"question": f"{part} {n}?", "id": str(n), "answers": answers[n:]} for n in range(count)]
        paragraph = {"context": "In Paris.", "qas": questions}
        return json.dumps({"version": "v2.0", "data": [{"title": part, "paragraphs": [paragraph]}]})

    return {"train-v2.0.json": document("train", 3), "dev-v2.0.json": document("dev", 2)}


def sst2():
    def labelled(part, count):
        return lines(
            "sentence\tlabel", *(f"{text} \t{n % 2}" for n, text in enumerate(sentences(part, count)))
        )

    test = lines("index\tsentence", "0\tno label .")
    return {"train.tsv": labelled("train", 5), "dev.tsv": labelled("dev", 1), "test.tsv": test}


def text_files():
    return {"b.txt": "\ufeffmarked\r\n\r\nlast", "a.txt": lines(*sentences("a", 3))}


PARTS = {"train": 3, "test": 2}
TRAIN, VALID, TEST = {"usage": "train"}, {"usage": "valid"}, {"usage": "test"}
SOURCES = {
    "AGNewsDataset": Source("AGNewsDataset", labelled_csv, TRAIN),
    "AmazonReviewDataset": Source("AmazonReviewDataset", labelled_csv, TEST),
    "CLUEDataset": Source(
        "CLUEDataset",
        clue,
        {"task": "CMNLI", "usage": "test", "num_samples": 1},
        {"task": "TNEWS", "dataset_files": "data/tnews.json"},
        {"task": "IFLYTEK", "usage": "eval", "dataset_files": "data/iflytek.json"},
        {"task": "WSC", "dataset_files": "data/wsc.json"},
        {"task": "CSL", "dataset_files": "data/csl.json"},
        dataset_files="data/afqmc.json",
    ),
    "CoNLL2000Dataset": Source(
        "CoNLL2000Dataset", partial(tagged_words, "{}.txt", " ", PARTS), TEST, dies_on="CRLF"
    ),
    "DBpediaDataset": Source("DBpediaDataset", labelled_csv, TRAIN, dies_on="empty folder"),
    "EnWik9Dataset": Source("EnWik9Dataset", en_wik9),
    "IMDBDataset": Source("IMDBDataset", imdb, TEST),
    # Each reader of IWSLT rewrites a file per usage, so two at once are safe with one usage only.
    "IWSLT2016Dataset": Source(
        "IWSLT2016Dataset",
        partial(iwslt, 16, "texts/{0}/{1}/{0}-{1}", ["dev2010", "tst2013", "tst2014"]),
        {"usage": "all", "language_pair": ["en", "de"]},
        {"usage": "valid", "valid_set": "dev2010"},
        usage="train",
    ),
    "IWSLT2017Dataset": Source(
        "IWSLT2017Dataset",
        partial(iwslt, 17, "texts/DeEnItNlRo/DeEnItNlRo/DeEnItNlRo-DeEnItNlRo", ["dev2010", "tst2010"]),
        {"usage": "all", "language_pair": ["en", "de"]},
        usage="train",
    ),
    "Multi30kDataset": Source("Multi30kDataset", multi30k, {"language_pair": ["de", "en"], **VALID}),
    "PennTreebankDataset": Source("PennTreebankDataset", partial(plain_text, "ptb.{}.txt"), VALID),
    "SogouNewsDataset": Source("SogouNewsDataset", labelled_csv, TEST, dies_on="empty folder"),
    "SQuADDataset": Source("SQuADDataset", squad, {"usage": "dev"}),
    "SST2Dataset": Source("SST2Dataset", sst2, TEST, {"usage": "dev"}),
    "TextFileDataset": Source(
        "TextFileDataset",
        text_files,
        {"dataset_files": ["data/b.txt", "data/a.txt"], "num_parallel_workers": 2},
        dataset_files="data/*.txt",
    ),
    "UDPOSDataset": Source(
        "UDPOSDataset", partial(tagged_words, "en-ud-tag.v2.{}.txt", "\t", ["train", "dev", "test"]), VALID
    ),
    "WikiTextDataset": Source("WikiTextDataset", partial(plain_text, "wiki.{}.tokens"), TEST),
    "YahooAnswersDataset": Source(
        "YahooAnswersDataset", partial(labelled_csv, 4), TRAIN, dies_on="empty folder"
    ),
    "YelpReviewDataset": Source("YelpReviewDataset", partial(labelled_csv, 2), TEST),
}


@case(each=SOURCES)
def read(source):
    return source.survey()
