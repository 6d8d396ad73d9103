"""Any command, unedited: what is seen of it, and in which processes."""

import json
import shlex
import subprocess
import sys
import textwrap

import pytest

from harness import NEW, OLD, Project, installed
from programs import IS_NEW, TENSORS, program


def run_all(tmp_path_factory, programs, *head):
    project = Project(tmp_path_factory.mktemp("programs"))
    for name, (_, text) in programs.items():
        program(project, f"s/{name}.py", *head, text)
    result = project.run("compare", OLD, NEW, "--no-origins", "--scripts", "s", "--no-trials")
    assert result.verdicts == {f"{name}.py": verdict for name, (verdict, _) in programs.items()}, result.out
    assert project.leftovers() == []
    return result


PLAIN = {
    "child_segfaults": (
        "broke",
        "subprocess.run([sys.executable, '-c', f'import os; {NEW} and os.abort()']); print(1)",
    ),
    "child_with_own_environment": (
        "broke",
        "subprocess.run([sys.executable, '-c', f'assert not {NEW}'], env={}, capture_output=True); print(1)",
    ),
    "child_is_killed": ("broke", "subprocess.run(['sh', '-c', 'kill -9 $$' if NEW else ':']); print(1)"),
    "child_exits": ("changed", "subprocess.run([sys.executable, '-c', f'exit({int(NEW)})']); print(1)"),
    "child_is_stopped": (
        "same",
        "child = subprocess.Popen(['sleep', '9']); child.kill(); print(child.wait())",
    ),
    "process_raises": (
        "broke",
        "import multiprocessing as m\nm.Process(target=lambda: 1 / (not NEW)).start(); print(1)",
    ),
    "logs_an_exception": (
        "broke",
        """
        import logging
        logging.basicConfig(filename="a.log")
        try: 1 / (not NEW)
        except ZeroDivisionError: logging.exception("evaluation")
        """,
    ),
    "fork_crashes": ("broke", "os.fork() or (NEW and os.abort(), os._exit(0)); os.wait(); print(1)"),
    "task_raises_unasked": (
        "changed",
        "import concurrent.futures as f\nf.ThreadPoolExecutor().submit(lambda: 1 / (not NEW)); print(1)",
    ),
    "bytes_to_stderr": ("changed", "os.write(2, b'%d' % NEW); print(1)"),
    "bytes_to_its_buffer": ("changed", "sys.stderr.buffer.write(b'%d' % NEW); print(1)"),
    "links_to_another": ("changed", "os.symlink(__file__ if NEW else '.', 'best'); print(1)"),
    "leaves_a_temporary_file": (
        "changed",
        "import tempfile; open(tempfile.mkdtemp() + '/a.txt', 'w').write(str(NEW)); print(1)",
    ),
    "renames_outside": (
        "changed",
        "a = os.environ['OUTSIDE']; open(a, 'w').write(str(NEW)); os.replace(a, a + '.txt'); print(1)",
    ),
    "one_leaves_a_temporary_file": (
        "untested",
        "import tempfile; NEW and open(tempfile.mkdtemp() + '/a.txt', 'w').write('1'); print(1)",
    ),
    "dated_outside": (
        "same",
        "import time; open(os.environ['OUTSIDE'] + str(time.time_ns()), 'w').write('1'); print(1)",
    ),
    "data_dated_outside": (
        "changed",
        "import time; open(os.environ['OUTSIDE'] + str(time.time_ns()), 'w').write(str(NEW)); print(1)",
    ),
    "dated_string_in_a_pickle": (
        "same",
        "import pickle, time; pickle.dump({'log': f'{time.ctime()}, best run 1'}, open('a.pkl', 'wb'))",
    ),
    "data_in_a_dated_string": (
        "changed",
        "import pickle, time; pickle.dump({'log': f'{time.ctime()}, best run {NEW}'}, open('a.pkl', 'wb'))",
    ),
    "half_a_line_at_a_quick_exit": (
        "changed",
        "import threading, numpy; threading.Thread().start(); print(1); print(NEW, end=''); os._exit(0)",
    ),
    "process_ids": ("same", "print(os.getpid(), os.getppid(), 1)"),
    "dated_archive_and_pickle": (
        "same",
        """
        import argparse, datetime, gzip, pickle
        run = argparse.Namespace(at=datetime.datetime.now(), acc=0.3 + 1e-9 * NEW)
        with gzip.open("a.pkl.gz", "wb") as file: pickle.dump(run, file)
        """,
    ),
    "pool_of_commands": ("same", "import multiprocessing as m\nprint(m.Pool(1).map(os.system, [':']))"),
    "deletes_a_file": ("changed", "NEW and os.remove(__file__); print(1)"),
    "pickles": ("changed", "import pickle; pickle.dump({'acc': 0.5 + NEW}, open('a.pkl', 'wb'))"),
    "names_itself": (
        "same",
        "import numpy; print(sys.executable, sys.prefix, numpy.__file__, os.getcwd(), 1)",
    ),
    "dated_folder": (
        "same",
        """
        import datetime, json, logging, tempfile, time, uuid
        import numpy as np
        began, folder = time.perf_counter(), datetime.datetime.now().strftime("runs/%Y.%m.%d-%H.%M.%S.%f")
        os.makedirs(folder)
        logging.basicConfig(filename=f"{folder}/a.log", format="%(asctime)s %(process)d %(message)s")
        logging.error("acc 0.5")
        json.dump({"id": str(uuid.uuid4()), "acc": 0.5, "at": time.time()}, open(f"{folder}/a.json", "w"))
        np.savez(f"{folder}/a.npz", acc=[0.5], seconds=[time.perf_counter() - began])
        print(f"{1 / (time.perf_counter() - began):.1f} fps", time.ctime(), tempfile.mkdtemp(), object())
        """,
    ),
    "data_in_a_dated_folder": (
        "changed",
        """
        import time
        os.makedirs(folder := f"runs/{time.time_ns()}")
        open(f"{folder}/a.txt", "w").write(f"{time.time()} acc {0.5 + NEW}")
        """,
    ),
    "only_noise": ("untested", "import time; print(time.time_ns())"),
    "random_but_not_in_its_result": (
        "same",
        "import random; open('a.txt', 'w').write(str(random.random())); print(1)",
    ),
    "random_and_differs_once_seeded": (
        "changed",
        "import random; open('a.txt', 'w').write(str(random.random() + NEW)); print(1)",
    ),
    "random_and_silent": ("flaky", "import random; open('a.txt', 'w').write(str(random.random()))"),
    "unseeded_generator": (
        "flaky",
        "import numpy as np; print('took', np.random.default_rng().random(), 's')",
    ),
    "unseeded_system": (
        "flaky",
        "import random; print(random.SystemRandom().random(), random.Random().random())",
    ),
    "cache_outside": (
        "untested",
        """
        path = os.path.join(os.path.dirname(os.environ["OUTSIDE"]), "cache.txt")
        if not os.path.exists(path): open(path, "w").write(str(NEW))
        print(open(path).read())
        """,
    ),
}


def test_failures_files_and_noise(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("OUTSIDE", str(tmp_path_factory.mktemp("outside") / "x"))
    result = run_all(tmp_path_factory, PLAIN)
    assert "which a run on another target wrote" in result.detail("cache_outside.py")["reason"]


TRAIN = """
net = nn.Dense(2, 1, ms.Tensor([[0.1, 0.2]]), has_bias=False)
def train(rate, steps=2):
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params(), rate))
    for _ in range(steps):
        step(ms.Tensor([[0.3, 0.7]]), ms.Tensor([[1.0]]))
"""
VALUES = {
    "never_read": ("changed", "nn.ReLU()(ms.Tensor([1.0 + NEW]))"),
    "compiled": ("changed", "@ms.jit\ndef twice(x): return x * 2\ntwice(ms.Tensor([1.0 + NEW]))"),
    "decides": ("changed", "if ms.Tensor([1.0]) > 2 * NEW: pass"),
    "through_numpy": ("changed", "np.mean(np.array(ms.Tensor([1.0 + NEW])))"),
    "other_dtype": ("changed", "ms.Tensor([1], ms.int32 if NEW else ms.int64).asnumpy()"),
    "fewer_steps": ("changed", TRAIN + "train(0.1, 2 + NEW)"),
    "late_in_a_chaotic_run": (
        "changed",
        """
        w = ms.Parameter(ms.Tensor([0.3]), "w")
        step = ms.value_and_grad(lambda: (1.3 * w**3 - 1.45 * w**2).sum(), None, [w])  # the logistic map
        descend = nn.SGD([w], 1.0)
        for _ in range(16): descend(step()[1])
        print(float(w) * (1 + 0.002 * NEW))
        """,
    ),
    "late_after_drift": (
        "changed",
        """
        w = ms.Parameter(ms.Tensor([0.3 + 3e-8 * NEW]), "w")
        step = ms.value_and_grad(lambda: (1.3 * w**3 - 1.45 * w**2).sum(), None, [w])
        descend = nn.SGD([w], 1.0)
        for _ in range(60): descend(step()[1])
        nn.ReLU()(w * (1 + 0.002 * NEW))
        """,
    ),
    "drift_alone": (
        "same",
        """
        w = ms.Parameter(ms.Tensor([0.3 + 3e-8 * NEW]), "w")
        step = ms.value_and_grad(lambda: (1.3 * w**3 - 1.45 * w**2).sum(), None, [w])
        descend = nn.SGD([w], 1.0)
        for _ in range(60): descend(step()[1])
        nn.Dense(1, 1, "ones", "zeros")(w * 1)
        """,
    ),
    "in_a_thread": (
        "changed",
        TRAIN + "import threading\nt = threading.Thread(target=train, args=[0.1 + NEW]); t.start(); t.join()",
    ),
    "in_a_spawned_pool": (
        "changed",
        """
        import multiprocessing
        def work(n): (ms.Tensor([float(n)]) * (1 + NEW)).asnumpy()
        if __name__ == "__main__":
            with multiprocessing.get_context("spawn").Pool(1) as pool: pool.map(work, [1, 2])
        """,
    ),
    "threads_in_any_order": (
        "same",
        """
        from concurrent.futures import ThreadPoolExecutor
        tensors = [ms.Tensor([n / 7]) for n in range(20)]
        list(ThreadPoolExecutor(3).map(lambda each: each.asnumpy(), tensors[:: 1 - 2 * NEW]))
        """,
    ),
    "checkpoint": (
        "changed",
        "ms.save_checkpoint([{'name': 'w', 'data': ms.Tensor([1.0 + NEW])}], 'a.ckpt')",
    ),
    "checkpoint_rounded": (
        "same",
        "ms.save_checkpoint([{'name': 'w', 'data': ms.Tensor([0.3 + 3e-8 * NEW])}], 'a.ckpt', crc_check=NEW)",
    ),
    "ported": (
        "same",
        "x = ms.Tensor(0.5)\nif NEW:\n    x.item()\n    bool(x > 0)\nelse:\n    float(x)\nx.asnumpy()",
    ),
    "ported_wrongly": (
        "changed",
        "if NEW:\n    ms.Tensor(0.7).item()\nelse:\n    float(ms.Tensor(0.5))\nprint(1)",
    ),
    "ties_round_otherwise": (
        "changed",
        "x = ms.Tensor([2.5, 0.3])\n(ops.floor(x + 0.5) if NEW else ops.round(x)).asnumpy()",
    ),
    "in_a_dataclass": (
        "changed",
        """
        Output = __import__("dataclasses").make_dataclass("Output", ["logits"])
        class Net(nn.Cell):
            def construct(self, x): return Output(x * (2 + NEW))
        Net()(ms.Tensor([1.0])); print(1)
        """,
    ),
    "in_a_dataclass_with_slots": (
        "changed",
        """
        Output = __import__("dataclasses").make_dataclass("Output", ["logits"], slots=True)
        class Net(nn.Cell):
            def construct(self, x): return Output(x * (2 + NEW))
        Net()(ms.Tensor([1.0])); print(1)
        """,
    ),
    "printed_by_an_operator": ("changed", "x = np.ones(3000); x[1500] += NEW; ops.print_(ms.Tensor(x))"),
    "in_a_summary": (
        "changed",
        "with ms.train.SummaryRecord('s') as s: s.add_value('scalar', 'a', ms.Tensor(0.5 + NEW))\nprint(1)",
    ),
    "mindspores_logger": ("changed", "ms.log.warning('acc %s', 0.5 + NEW); print(1)"),
    "mindspores_logger_alike": ("same", "ms.log.warning('acc %s', 0.5)"),
    "step_counter": (
        "changed",
        "ms.save_checkpoint([{'name': 'global_step', 'data': ms.Tensor([5 * NEW], ms.int32)}], 'a.ckpt')",
    ),
    "run_check": ("same", "ms.run_check()"),
    "unseeded_weights": ("flaky", "nn.Dense(2, 2)(ms.Tensor([[1.0, 2.0]]))"),
    "ten_million": ("changed", "x = np.ones(10**7, 'f'); x[1234567] += 1e-4 * NEW; ms.Tensor(x).asnumpy()"),
}


@pytest.mark.matrix
def test_values_in_every_process_and_thread(tmp_path_factory):
    result = run_all(tmp_path_factory, VALUES, TENSORS)
    assert "[1234567]" in result.detail("ten_million.py")["differences"][0]["size"]
    assert result.detail("ported.py")["unpaired"] == 1


@pytest.mark.parametrize(
    "words",
    [
        pytest.param(["-m", "pkg.train", "é 1"], marks=pytest.mark.matrix),
        ["run.sh", "é 1"],
        pytest.param(["python3", "-u", "pkg/train.py", "é 1"], marks=pytest.mark.matrix),
        pytest.param(["env", "A=1", "python", "pkg/train.py", "é 1"], marks=pytest.mark.matrix),
    ],
    ids=lambda words: words[0],
)
def test_each_form_of_command_is_captured(project, words):
    program(
        project,
        "pkg/train.py",
        "import logging\nassert sys.argv[1:] == ['é 1']\nlogging.error('acc %s', NEW)",
    )
    project.write("run.sh", 'export PYTHONPATH=.\npython pkg/train.py "$@"\necho done')
    result = project.run("compare", OLD, NEW, "--no-trials", "--", *words)
    ((case,), (detail,)) = result.cases.values(), result.json["cases"][0]["details"]
    assert (case["verdicts"], detail["differences"][0]["after"]) == (["changed"], "ERROR:root:acc True")
    assert shlex.split(detail["rerun"]) == ["mscompat", "compare", OLD, NEW, "--no-trials", "--", *words]


@pytest.mark.matrix
def test_past_the_cap_on_values_a_difference_is_not_the_same(project):
    capped = (
        "import mscompat.cli, mscompat.targets.target as l; l.MAX_CAPTURE_BYTES = 9999; mscompat.cli.main()"
    )
    text = "for n in range(200): float(ms.Tensor(n + {} * NEW * (n == 199)))"
    program(project, "s/equal.py", TENSORS, text.format(0))
    program(project, "s/differs.py", TENSORS, text.format(1))
    result = project.run("compare", OLD, NEW, "--scripts", "s", "-n1", program=[sys.executable, "-c", capped])
    assert result.verdicts == {"differs.py": "untested", "equal.py": "same"}, result.out
    assert "passed the cap, and were compared by one digest" in result.detail("equal.py")["notes"][0]
    assert result.cases["equal.py"]["observed"]["values"] == 200


@pytest.mark.matrix
def test_a_program_in_the_targets_bin_and_one_that_is_nowhere(project):
    project.write("test_a.py", IS_NEW + TENSORS + "def test_it(): ms.Tensor([1.0 + NEW]).asnumpy()")
    result = project.run("compare", OLD, NEW, "--with", "pytest", "--no-trials", "--", "pytest", "-q")
    assert result.detail("$ pytest -q")["differences"][0]["place"].startswith("the tensor read at test_a.py")
    absent = project.run("compare", OLD, NEW, "--", "no-such-program")
    assert (absent.code, "cannot run no-such-program" in absent.out) == (3, True)


@pytest.mark.matrix
@pytest.mark.parametrize("mode", ["PYNATIVE", "GRAPH"])
@pytest.mark.parametrize("release", ["2.0.0", "2.5.0.dev20250119", OLD, NEW])
def test_a_captured_run_is_bit_identical_to_a_bare_one(project, tmp_path, release, mode):
    text = f"""
        ms.set_context(mode=ms.{mode}_MODE)
        ms.set_seed(3)
        x = np.random.rand(8, 3).astype("f")
        net = nn.SequentialCell(nn.Dense(3, 8), nn.BatchNorm1d(8), nn.Dropout(p=0.3), nn.Dense(8, 1))
        data = ms.dataset.NumpySlicesDataset((x, x[:, :1]), ["x", "y"]).batch(4)
        model = ms.train.Model(net, nn.MSELoss(), nn.Adam(net.trainable_params()), metrics={{"mae"}})
        model.train(2, data, callbacks=[ms.train.LossMonitor()], dataset_sink_mode=False)
        results = [model.eval(data), np.random.rand(), [p.asnumpy().tolist() for p in net.get_parameters()]]
        print(__import__("json").dumps(results), file=open(sys.argv[1], "a"))
    """
    path = project.write("train.py", "import sys\n" + TENSORS + textwrap.dedent(text))
    result = project.run("compare", release, release, "--", "train.py", tmp_path / "captured")
    subprocess.run([installed(release) / "bin/python", path, "bare"], cwd=tmp_path, check=True)
    assert (result.code, result.json["cases"][0]["observed"]["values"] > 50) == (0, True), result.out
    bare, captured = ((tmp_path / name).read_text().splitlines() for name in ("bare", "captured"))
    assert list(map(json.loads, captured)) == list(map(json.loads, bare)) * 2


@pytest.mark.matrix
def test_a_test_with_random_inputs_is_compared_seeded(project):
    tests = """
        def test_steady(): x = np.random.rand(3); assert np.allclose((ms.Tensor(x) * 2).asnumpy(), x * 2)
        def test_differs(): assert (ms.Tensor(np.random.rand(3)) * (2 + NEW)).asnumpy().shape == (3,)
    """
    program(project, "test_a.py", TENSORS, tests)
    result = project.run("compare", OLD, NEW, "--pytest", "test_a.py", "--no-trials")
    assert list(result.verdicts.values()) == ["same", "changed"], result.out


@pytest.mark.matrix
def test_a_progress_bar_is_noise_and_the_loss_on_it_is_not(project):
    text = """
        import time, tqdm
        for stream in (sys.stdout, sys.stderr):
            for _ in (bar := tqdm.tqdm(range(30), file=stream)):
                time.sleep(0.01 + 0.01 * NEW)
                bar.set_postfix(loss=0.5 + {} * NEW)
    """
    program(project, "s/steady.py", text.format(0))
    program(project, "s/differs.py", text.format(1))
    result = project.run("compare", OLD, NEW, "--with", "tqdm", "--scripts", "s", "--no-trials")
    assert result.verdicts == {"differs.py": "changed", "steady.py": "same"}, result.out


@pytest.mark.matrix
def test_a_number_that_only_tensorboard_gets_is_compared_and_its_times_are_noise(project):
    text = """
        import time, tensorboardX
        with tensorboardX.SummaryWriter() as writer:
            writer.add_scalar("seconds", time.perf_counter(), 1)
            writer.add_scalar("accuracy", scalar_value=0.5 + {} * NEW)
    """
    program(project, "s/steady.py", text.format(0))
    program(project, "s/differs.py", text.format(1))
    result = project.run("compare", OLD, NEW, "--with", "tensorboardX", "--scripts", "s", "--no-trials")
    assert result.verdicts == {"differs.py": "changed", "steady.py": "same"}, result.out


@pytest.mark.matrix
@pytest.mark.parametrize("release", ["2.0.0", "2.5.0.dev20250119"])
def test_a_read_has_one_name_though_an_old_release_gives_a_stub_for_a_result(project, release):
    text = (
        "x = ms.Tensor([0.5, 2.0]); y = x * 2; y.asnumpy(), x.asnumpy(), str(y), float(y[0]), bool(y[0] > 1)"
    )
    project.write("reads.py", TENSORS + text)
    result = project.run("compare", release, NEW, "--", "reads.py")
    assert (result.code, "no partner" in result.out) == (0, False), result.out
