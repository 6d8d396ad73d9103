"""`files`, on real releases."""

import hashlib
import json
import os
import subprocess
import textwrap

import pytest

from harness import CHECKOUT, NEW, OLD, installed, snapshot

KEY = "0123456789abcdef"
MAKE_FILES = f"""
    import os, shutil
    import mindspore as ms
    import numpy as np
    from mindspore import mindrecord

    def cut(source, name, end):
        with open(name, "wb") as out:
            out.write(open(source, "rb").read()[:end])

    def records(name, shards):
        writer = mindrecord.FileWriter(name, shards)
        writer.set_header_size(1 << 14)
        writer.set_page_size(1 << 15)
        writer.add_schema({{"n": {{"type": "int32"}}, "data": {{"type": "bytes"}}}})
        writer.write_raw_data([{{"n": n, "data": b"x" * (n + 1)}} for n in range(6)])
        writer.commit()

    small = [{{"name": name, "data": ms.Tensor(np.arange(6, dtype=np.float32))}} for name in "ab"]
    ms.save_checkpoint(small, "small.ckpt", crc_check=True)
    ms.save_checkpoint([{{"name": "big", "data": ms.Tensor(np.ones(3_000_000, np.int8))}}], "big.ckpt")
    os.rename("big.ckpt", "größer v2.CKPT")
    ms.save_checkpoint(small, "secret.ckpt", enc_key=b"{KEY}", enc_mode="AES-CBC")
    ms.save_checkpoint(small, "other_key.ckpt", enc_key=b"{KEY[::-1]}")
    ms.save_checkpoint(small, "small.safetensors", format="safetensors")
    cut("small.ckpt", "cut.ckpt", -30)
    cut("small.ckpt", "empty.ckpt", 0)
    cut("small.safetensors", "cut.safetensors", -4)
    records("rows.mindrecord", 2)
    records("lost.mindrecord", 2)
    os.remove("lost.mindrecord1")
    mindrecord.set_enc_key("{KEY}")
    records("secret.mindrecord", 1)
    net, x = ms.nn.Dense(3, 2), ms.Tensor(np.ones((1, 3), np.float32))
    ms.export(net, x, file_name="net", file_format="MINDIR", enc_key=b"{KEY}", enc_mode="AES-GCM")
    open("notes.txt", "w").close()
"""
# A build of the real release with faults planted in it.
FAULTS = """
    import os, signal, time
    import mindspore as ms
    from mindspore import mindrecord

    save, load, get_next = ms.save_checkpoint, ms.load_checkpoint, mindrecord.FileReader.get_next

    def swallowing(*arguments, crc_check=False, **keywords):
        keywords.pop("enc_key", None)
        save(*arguments, **keywords)

    def lossy(path, **keywords):
        if path.endswith(".safetensors"):
            os.kill(os.getpid(), signal.SIGKILL)
        if "hangs" in path:
            time.sleep(600)
        loaded = load(path, **keywords)
        del loaded[min(loaded)]
        return loaded

    def shifted(self):
        for row in get_next(self):
            yield {**row, "n": 0} if row.get("n") == 4 else row

    ms.save_checkpoint, ms.load_checkpoint, mindrecord.FileReader.get_next = swallowing, lossy, shifted
"""


def files(project, *arguments):
    return project.run("files", *arguments, "--json", project.json_file)


def cells(result):
    return {
        kind["kind"]: [
            " ".join(reading["verdict"] for reading in writing["readers"]) or writing["status"]
            for writing in kind["writers"]
        ]
        for kind in result.json["kinds"]
    }


def by_name(result):
    return {os.path.basename(file["path"]): file for file in result.json["files"]}


def contents(folder):
    return {
        path: (path.stat().st_mode, path.stat().st_ctime_ns, hashlib.sha256(path.read_bytes()).digest())
        for path in folder.iterdir()
        if path.is_file()
    }


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    script = tmp_path_factory.mktemp("script") / "make.py"
    script.write_text(textwrap.dedent(MAKE_FILES))
    subprocess.run([installed(NEW) / "bin" / "python", script], cwd=folder, check=True, capture_output=True)
    return folder


def test_the_matrix_and_own_files(project, own):
    (project.folder / "key.txt").write_bytes(b"\xef\xbb\xbf" + KEY.encode() + b"\r\n")
    before = contents(own), snapshot(own)
    kinds = "checkpoint-crc,checkpoint-bf16,mindrecord-shards,MindIR"
    result = files(project, OLD, NEW, "--kind", kinds, "--file", own, "--key-file", "key.txt")
    assert list(cells(result).values()) == [["same same"] * 2] * 4
    found = by_name(result)
    assert {name: file["holds"] for name, file in found.items() if file["verdict"] == "same"} == {
        "größer v2.CKPT": "1 parameter",
        "net.mindir": "2 parameters and 1 output",
        "rows.mindrecord0": "6 rows",
        "secret.ckpt": "2 parameters",
        "secret.mindrecord": "6 rows",
        "small.ckpt": "2 parameters",
        "small.safetensors": "2 parameters",
    }
    doubtful = {name: bool(file["damage"]) for name, file in found.items() if file["verdict"] == "untested"}
    damaged = ("cut.ckpt", "cut.safetensors", "empty.ckpt", "lost.mindrecord0")
    assert doubtful == {**dict.fromkeys(damaged, True), "other_key.ckpt": False}
    assert str(own / "notes.txt") in result.json["skipped"]
    assert (result.code, [target["evidence"] for target in result.json["targets"]]) == (3, ["measured"] * 2)
    assert KEY not in result.out + result.err + json.dumps(result.json)
    assert (contents(own), snapshot(own)) == before
    assert project.leftovers() == []


@pytest.mark.matrix
def test_a_faulty_build_is_caught(project, own):
    hooks = project.write("hooks/sitecustomize.py", FAULTS).parent
    project.write(
        "pyproject.toml",
        f"[tool.mscompat.targets.faulty]\ntarget = '{NEW}'\nenv = {{PYTHONPATH = '{hooks}'}}\n",
    )
    (project.folder / "hangs.ckpt").write_bytes((own / "small.ckpt").read_bytes())
    kinds = "checkpoint,checkpoint-crc,checkpoint-encrypted,safetensors"
    paths = (own / "small.ckpt", own / "rows.mindrecord1.db", own / "secret.ckpt", "hangs.ckpt")
    arguments = [word for path in paths for word in ("--file", path)]
    result = files(project, NEW, "faulty", "--kind", kinds, "--timeout", 15, *arguments)
    assert cells(result) == {
        "checkpoint": ["same changed"] * 2,
        "checkpoint-crc": ["same changed", "changed"],
        "checkpoint-encrypted": ["same changed", "broke"],
        "safetensors": ["same crashed"] * 2,
    }
    lossy, shifted, locked, hanging = (file["readers"][1] for file in result.json["files"])
    assert [(each["place"], each["size"]) for each in lossy["differences"] + shifted["differences"]] == [
        ("parameter 'a'", "missing"),
        ("row 4, field 'n' (through FileReader)", "other values"),
    ]
    assert (locked["verdict"], hanging["verdict"], result.code) == ("not-run", "crashed", 1)


@pytest.mark.matrix
def test_what_the_oldest_release_lacks(project):
    result = files(project, "2.0.0", NEW)
    shared = dict.fromkeys(("checkpoint", "checkpoint-encrypted", "mindrecord", "mindrecord-shards"))
    newer = ("checkpoint-crc", "checkpoint-bf16", "safetensors", "mindrecord-encrypted")
    assert cells(result) == {
        **{kind: ["same same"] * 2 for kind in shared},
        **{kind: ["unsupported", "broke same"] for kind in newer},
        "mindir": ["same same", "broke same"],
    }
    assert (result.code, "mind ir version" in result.out, "change: checkpoint-crc" in result.out) == (
        1,
        True,
        True,
    )
    lacking = files(project, "2.0.0", "2.0.0", "--kind", "checkpoint,safetensors")
    assert (lacking.code, cells(lacking)["safetensors"]) == (0, ["unsupported"] * 2)


@pytest.mark.matrix
def test_a_difference_in_an_old_checkpoint_is_tied_to_its_change(project):
    save = "import mindspore as ms; ms.save_checkpoint([], 'flag.ckpt', append_dict={'done': True})"
    subprocess.run([installed("2.0.0") / "bin" / "python", "-c", save], cwd=project.folder, check=True)
    result = files(project, "2.0.0", NEW, "--file", "flag.ckpt")
    reading = result.json["files"][0]["readers"][1]
    assert (result.code, reading["verdict"], reading["changes"]) == (1, "changed", ["checkpoint-scalar-bool"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["golden@2.7.0"], "cannot write or read"),
        ([OLD, "--kind", "safetensor"], "Did you mean 'safetensors'"),
        ([OLD, "--file", "gone.ckpt"], "no such file"),
        ([OLD, "--file", CHECKOUT / "README.md"], "is not a .ckpt"),
        ([OLD, "--file", ".", "--key-file", KEY], "cannot read the file given to --key-file"),
    ],
)
def test_wrong_usage(project, arguments, message):
    result = files(project, NEW, *arguments)
    assert (result.code, message in result.err, KEY in result.err) == (2, True, False)


@pytest.mark.matrix
def test_chunks_feed_a_pipeline_for_several_epochs(project):
    project.cases("""
        import mindspore.dataset as ds
        import numpy as np
        from mscompat import chunks

        @case
        def epochs():
            chunks.split(((np.full(2, n, np.float32), n) for n in range(7)), "parts", 4)
            seen = []
            for rank in range(3):
                data = ds.GeneratorDataset(chunks.Reader("parts", rank, 3), ["x", "n"], shuffle=False)
                rows = data.create_tuple_iterator(num_epochs=3, output_numpy=True)
                seen.append((data.get_dataset_size(), [[int(n) for _, n in rows] for _ in range(3)]))
            assert seen == [(2, [[0, 1]] * 3), (2, [[2, 3]] * 3), (3, [[4, 5, 6]] * 3)], seen
            return True
    """)
    result = project.run("compare", "2.0.0", OLD, NEW, "--cases", "cases", "-n", "1")
    assert result.verdicts == {"mine.py::epochs": "same same"}
