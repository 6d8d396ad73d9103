"""The parts of `reduce` that need no MindSpore: its usage, its scripts as text, and its files."""

import ast
import json

import numpy as np
import pytest

from mscompat.base.errors import UsageError
from mscompat.base.redaction import Redactor
from mscompat.cases.model import Case
from mscompat.features.reduce import from_source
from mscompat.features.reduce.bug_report import bug_report
from mscompat.features.reduce.confirming import is_private, without_paths
from mscompat.features.reduce.draft import Draft, Input
from mscompat.features.reduce.logged_code import DraftBuilder, is_writable, parsed
from mscompat.features.reduce.result import Reduction, ReleaseTrial, Reproducer
from mscompat.features.reduce.saving import ReproducerFolder
from mscompat.features.reduce.trying import Attempt, failure_of, symptom_of
from mscompat.judge.arrays import Tolerance
from mscompat.judge.verdicts import Comparer
from mscompat.records.observation import Exited
from mscompat.records.results import TargetInfo

TARGETS = [TargetInfo(f"/home/me/{each}", "measured", each, device="CPU") for each in ("2.7.0", "2.10.0")]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("2.7.0 --out out -- a.py", "two targets"),
        ("2.7.0 2.10.0 --out out", "a command or a case"),
        ("2.7.0 golden@2.10.0 --out out -- a.py", "cannot take golden@2.10.0"),
        ("2.7.0 2.10.0 --out out --bisect cache -- a.py", "Did you mean 'cached'"),
        ("2.7.0 2.10.0 --out out --scripts .", "2 were found"),
        ("2.7.0 2.10.0 --out mine -- a.py", "would overwrite mine/summary.txt"),
    ],
)
@pytest.mark.slow
def test_wrong_usage_is_refused_before_anything_runs(project, words, complaint):
    for name in ("a.py", "b.py", "mine/summary.txt"):
        project.write(name, "print(1)")
    result = project.run("reduce", *words.split())
    assert result.code == 2 and complaint in result.err and "starting" not in result.err


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_written_values_read_back_exactly(dtype):
    values = np.array([[0.1, -1e-7, np.inf], [np.nan, 1 / 3, -0.0]], dtype)
    code = Input(dtype, values.shape, values, form="array").code(None)
    assert eval(code, {"np": np}).tobytes() == values.tobytes()


def test_a_script_imports_what_it_uses_and_drops_unused_inputs():
    inputs = {name: Input("float32", (2, 3), recipe="rng.randn({sizes})") for name in ("x", "unused")}
    script = Draft("", inputs).with_tree(ast.parse("print(nn.ReLU()(ops.abs(x)))")).script()
    assert script.splitlines() == [
        "import mindspore as ms",
        "import numpy as np",
        "from mindspore import nn, ops",
        "",
        "rng = np.random.RandomState(0)",
        "x = ms.Tensor(rng.randn(2, 3), ms.float32)",
        "print(nn.ReLU()(ops.abs(x)))",
    ]


def test_logged_code_is_written_as_a_person_would():
    code = "x0[(Ellipsis, slice(None, 2, None))]"
    assert DraftBuilder().written(parsed(code), {"x0": "x"}) == "x[..., :2]"
    assert is_writable("nn.Dense(2, 3, weight_init=...)(x0)") and not is_writable("...(x0)")


def test_symptoms_tell_rounding_from_a_difference_and_one_error_from_another():
    def printed(*values, dtype="float32"):
        return Attempt(Exited(0, [""]), "", [np.array(values, dtype)])

    comparer = Comparer(Tolerance(1e-5, 0))
    assert symptom_of(printed(1, 2), printed(1, 2.000001), comparer) is None
    assert symptom_of(printed(1, 2), printed(1, 3), comparer).worst == (1,)
    assert symptom_of(printed(1), printed(np.nan), comparer).how == "not finite"
    assert symptom_of(printed(1), printed(1, dtype="int32"), comparer).how == "dtype"
    large, small, other = (
        failure_of(Exited(1, [], error="ValueError", cause=each))
        for each in ("shape [8, 64] has 2 axes", "shape [1] has 1 axes", "no such keyword")
    )
    assert large == small != other


def statements_of(tmp_path, code):
    (tmp_path / "main.py").write_text(code)
    return from_source.own_statements(Case("main.py", "script", str(tmp_path / "main.py"), str(tmp_path)))[0]


def test_statements_that_destroy_are_never_run(tmp_path):
    (tmp_path / "tools.py").write_text("import os\ndef clean(path):\n    os.remove(path)\nSIZE = 3")
    code = "import shutil, mindcv\nfrom tools import SIZE\nshutil.rmtree('a')\nprint(SIZE)"
    body = statements_of(tmp_path, code).body
    assert "SIZE = 3" in body and not any(each in body for each in ("rmtree", "remove", "mindcv"))
    with pytest.raises(from_source.NotStandalone, match=r"os\.system"):
        statements_of(tmp_path, "import os\nif os.system('make'):\n    print(1)")


@pytest.mark.parametrize("version", ["ms.__version__", "metadata.version('mindspore')", "__version__"])
def test_a_program_can_be_told_one_version(tmp_path, version):
    draft = statements_of(tmp_path, f"from mindspore import __version__\nprint({version}, np.__version__)")
    told = from_source.told_the_version(draft, "2.7.0")
    assert told.body.splitlines()[1:] == ["RELEASE = '2.7.0'", "print(RELEASE, np.__version__)"]


def test_secrets_and_paths_keep_a_script_from_being_offered(monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "hunter2-hunter2")
    assert is_private("key = 'hunter2-hunter2'", Redactor()) and is_private("open('/data/me/x')", Redactor())
    assert not is_private("print(a / b / c, 'and/or')", Redactor())
    assert without_paths("in /home/me/env/cell.py, line 3") == "in .../cell.py, line 3"


def test_a_bug_report_keeps_text_as_text():
    reproducer = Reproducer(script="print('```')\n", outputs=["\x1b[2J", "````\n# no heading"])
    reproducer.first_release, reproducer.reverted_in = "2.8.0", "2.9.0"
    reproducer.releases = [
        ReleaseTrial("2.7.1", "skipped", "https://mirror.example/simple is down"),
        ReleaseTrial("2.7.2", "other", "a | <b>"),
    ]
    report = bug_report(reproducer, TARGETS)
    assert "````python\nprint('```')\n````" in report and "`````text\n````\n# no heading\n`````" in report
    assert "back in 2.9.0" in report and r"a \| \<b\>" in report
    assert not any(each in report for each in ("\x1b", "mirror", "/home/me"))


def saved(folder, *scripts):
    """As one run of the command leaves the folder for the next."""
    result = Reduction(format=1, case="c", targets=TARGETS)
    result.reproducers = [Reproducer(script=each, outputs=["a", "b"]) for each in scripts]
    ReproducerFolder(folder, [], Redactor()).save(result, is_last=True)
    (folder / "result.json.previous").write_text(json.dumps({"written": result.written}))
    return {path.name: path.read_text() for path in folder.glob("*.py")}


def test_a_later_run_replaces_only_what_nobody_has_edited(tmp_path):
    assert saved(tmp_path, "1", "2", "3").keys() == {"reproducer.py", "reproducer_2.py", "reproducer_3.py"}
    (tmp_path / "reproducer.py").write_text("edited")
    assert saved(tmp_path, "4") == {"reproducer.py": "edited", "reproducer_2.py": "4"}
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(UsageError, match=r"report\.html"):
        saved(tmp_path)
