"""The files that a run wrote are compared by what they hold."""

import json
import os
import pickle

import numpy as np
import png
import pytest

from mscompat.captures.contents import gather
from mscompat.captures.values import portable
from mscompat.compare.tolerance import Tolerance
from mscompat.compare.verdicts import Comparer
from mscompat.records.capture import Capture
from mscompat.records.observation import Exited


def safetensors(path, number):
    header = json.dumps({"w": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}}).encode()
    path.write_bytes(len(header).to_bytes(8, "little") + header + np.float32(number).tobytes())


WRITERS = {
    "a.npy": lambda path, number: np.save(path, np.float32([1e4, number])),
    "a.npz": lambda path, number: np.savez_compressed(path, x=[number], names=["a"]),
    "long.npy": lambda path, number: np.save(path, np.append(np.ones(5_000_000, "f"), np.float32(number))),
    "a.safetensors": safetensors,
    "a.pkl": lambda path, number: path.write_bytes(pickle.dumps({"a": [np.float32([number]), {"x"}, None]})),
    "a.JSON": lambda path, number: path.write_text(json.dumps({"a": [{"b": number}], "c": "é"})),
    "a.csv": lambda path, number: path.write_text(f"step,loss\n1,{number}\n"),
}


@pytest.fixture
def run(tmp_path):
    def wrote(name, write, *arguments):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        write(folder / name, *arguments)
        return Exited(0, [""], capture=Capture(files=gather([(name, str(folder / name))], str(folder), str)))

    return wrote


def verdict(before, after):
    return Comparer(Tolerance(1e-5, 0)).judge(before, after)[0]


@pytest.mark.parametrize("name", WRITERS)
def test_rounding_is_the_same_and_a_change_is_not_also_against_a_golden(run, name):
    before, rounded, changed = (run(name, WRITERS[name], each) for each in (0.25, 0.25000003, 0.75))
    golden = Exited(0, [""], capture=portable(before.capture))
    assert [verdict(one, other) for one in (before, golden) for other in (rounded, changed)] == [
        "same",
        "changed",
    ] * 2


def test_the_layout_of_json_and_of_line_ends_does_not_count(run):
    def write(path, data):
        path.write_bytes(data)

    assert (
        verdict(
            run("a.json", write, b'{"a":1,"b":2}'), run("a.json", write, b'\xef\xbb\xbf{"b": 2,\r\n "a": 1}')
        )
        == "same"
    )
    assert verdict(run("a.log", write, b"a\nb\n"), run("a.log", write, b"a\r\nb\r\n")) == "same"


def test_an_image_goes_by_its_pixels(run):
    def write(path, level, compression):
        with path.open("wb") as file:
            png.Writer(40, 2, greyscale=True, compression=compression).write(file, [[level] * 40] * 2)

    assert [verdict(run("a.png", write, 7, 0), run("a.png", write, each, 9)) for each in (7, 8)] == [
        "same",
        "changed",
    ]


@pytest.mark.parametrize("name", ["a.pkl", "a.npy", "a.npz", "a.ckpt", "a.safetensors", "a.png"])
def test_what_cannot_be_read_goes_by_its_digest(run, name):
    one, same, other = (
        run(name, lambda path, end: path.write_bytes(b"\xff\0" * 9 + end), e) for e in (b"a", b"a", b"b")
    )
    assert (verdict(one, same), verdict(one, other)) == ("same", "changed")


def test_a_pickle_runs_no_code(run, tmp_path):
    class Makes:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    one, other = (
        run("a.pkl", lambda path, n: path.write_bytes(pickle.dumps([Makes(), n])), n) for n in (1, 2)
    )
    assert (verdict(one, other), (tmp_path / "made").exists()) == ("changed", False)


def test_a_file_that_only_one_run_writes_is_a_difference_but_not_one_of_mindspores_own(run):
    nothing = Exited(0, ["done"], capture=Capture())
    ours, its_own = (run(name, lambda path: path.write_text("1")) for name in ("a.txt", "net-graph.meta"))
    ours.stdout = its_own.stdout = ["done"]
    assert (verdict(nothing, ours), verdict(nothing, its_own)) == ("changed", "same")
