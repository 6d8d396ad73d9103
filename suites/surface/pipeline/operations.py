"""Arguments and methods of datasets that suites/dataset leaves out."""

import socket
import warnings

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore.dataset import text, transforms

from mscompat import case
from observing import outcome
from pipelines import column, epochs, numbers, rows


def ragged():
    source = [(np.arange(1, length + 1, dtype=np.float16), np.array(length)) for length in (1, 4, 2, 5, 3)]
    return ds.GeneratorDataset(source, ["x", "length"], shuffle=False)


def sums_and_counts(items, info):
    return [item.sum() for item in items], [np.array(len(items))] * len(items)


PIPELINES = {
    "zip as a method": lambda: numbers(3).zip((numbers(4).rename("x", "y"), numbers(3).rename("x", "z"))),
    "concat of a list": lambda: numbers(1).concat([numbers(2), numbers(3).skip(2)]),
    "shuffle then repeat": lambda: numbers(4).shuffle(4).repeat(2),
    "filter on all columns": lambda: ragged().filter(lambda x, length: x.sum() > length + 1, None, 2),
    "split after a map": lambda: numbers(7).map(np.negative, "x").split([0.7, 0.3])[0],
    "padded to a shape": lambda: ragged().padded_batch(2, True, pad_info={"x": ([3], 0.5)}),
    "padded to buckets": lambda: ragged().bucket_batch_by_length(
        ["x"], [3, 7], [2, 3, 1], len, {"x": ([None], -1)}, pad_to_bucket_boundary=True
    ),
    "batch into other columns": lambda: ragged().batch(
        2, per_batch_map=sums_and_counts, input_columns=["x"], output_columns=["sum", "count"]
    ),
}


@case(each=PIPELINES)
def described_and_read(build):
    ds.config.set_seed(5)
    data = build()
    return {
        "columns": data.get_col_names(),
        "shapes": data.output_shapes(),
        "types": data.output_types(),
        "size": len(data),
        "batch size": data.get_batch_size(),
        "repeats": data.get_repeat_count(),
        "rows": rows(data),
    }


@case
def repeat_without_end():
    # `take` after an endless `repeat` never ends, so the reader stops by itself.
    iterator = numbers(3).repeat().create_tuple_iterator(num_epochs=1, output_numpy=True)
    return [next(iterator) for _ in range(7)]


@case
def shapes_estimated():
    return {"first row": ragged().output_shapes(), "estimated": ragged().output_shapes(estimate=True)}


@case
def rows_read_to_answer_questions():
    def rows_read(ask):
        read = []
        data = numbers(3).map(lambda x: read.append(int(x)) or x, "x", num_parallel_workers=1)
        ask(data)
        return bool(read)

    return {
        name: rows_read(getattr(ds.Dataset, name))
        for name in ("get_col_names", "get_dataset_size", "output_types")
    }


@case
def chosen_columns_of_an_iterator():
    iterator = ragged().create_tuple_iterator(["length", "x"], num_epochs=1, do_copy=True)
    return {"names": iterator.get_col_names(), "first": next(iterator)}


@case
def epoch_left_half_read():
    iterator = numbers(4).create_tuple_iterator(num_epochs=2, output_numpy=True)
    return {"first": next(iterator), "rest": list(iterator), "next epoch": list(iterator)}


@case
def reset_leaves_iterators_alone():
    data = numbers(3)
    iterator = data.create_tuple_iterator(num_epochs=1, output_numpy=True)
    return {"first": next(iterator), "returns": data.reset(), "rest": list(iterator)}


@case
def one_dataset_in_two_branches():
    source = numbers(2)
    return outcome(lambda: rows(ds.zip((source.rename("x", "y"), source))))


@case
def concatenation_of_other_types():
    halves = numbers(2).map(transforms.TypeCast(ms.float16), "x")
    return outcome(lambda: epochs(numbers(2) + halves, 1))


@case
def device_queue_is_not_iterable():
    queue = numbers(4).batch(2).device_que(send_epoch_end=False)
    return {
        "size": queue.get_dataset_size(),
        "device": queue.device_type == ms.get_context("device_target"),
        "iterated": outcome(lambda: list(queue)),
        "shapes": outcome(queue.output_shapes),
        "before sending": outcome(queue.get_data_info),
    }


@case(may_raise=AttributeError)
def rows_passed_within_one_rank():
    data = numbers(3)
    return {
        "received": data.recv(0),
        "sent to nobody": data.send(dst=[]),
        "received across epochs": data.recv([0, 0]),
        "negative rank": outcome(lambda: data.recv(-1)),
    }


VOCABULARIES = {
    "build_vocab": lambda data: data.build_vocab(["text"], None, None, None, True),
    "build_sentencepiece_vocab": lambda data: data.build_sentencepiece_vocab(
        ["text"], 9, 1.0, text.SentencePieceModel.CHAR, {}
    ),
}


@case(each=VOCABULARIES)
def deprecated_method(build):
    data = ds.NumpySlicesDataset({"text": ["a b", "b c"]}, shuffle=False)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return {"returns": build(data), "warns": [warning.category for warning in caught]}


@case
def cache_without_a_server_is_refused():
    with socket.socket() as unserved:  # holding the port keeps any real server off it
        unserved.bind(("127.0.0.1", 0))
        host, port = unserved.getsockname()
        cache = ds.DatasetCache(1, size=8, hostname=host, port=port, num_connections=1)
        return {
            "settings": (cache.session_id, cache.size, cache.spilling, cache.prefetch_size),
            "statistics": outcome(lambda: cache.get_stat().num_mem_cached),
            "over a generator": outcome(lambda: column(numbers(2).map(abs, "x", cache=cache))),
            "session zero": outcome(lambda: ds.DatasetCache(0, hostname=host, port=port).size),
        }
