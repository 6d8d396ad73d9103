"""The parts of `discover` that need no MindSpore."""

import ast
import json
import random
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace

from mscompat.base.errors import SetupError, UsageError
from mscompat.base.settings import Settings
from mscompat.cases.model import Options
from mscompat.changes.calls import CallRule
from mscompat.features.discover import seeds, variations
from mscompat.features.discover.calls import Argument, Array, GeneratedCall
from mscompat.features.discover.confirming import Confirmer, Suspect
from mscompat.features.discover.explaining import traits_of
from mscompat.features.discover.grouping import clusters_of
from mscompat.features.discover.outcomes import CallOutcome, Leaf, OutcomeJudge
from mscompat.features.discover.running import CallRunner
from mscompat.features.discover.surface import Member, MemberParameter, stem_of
from mscompat.features.discover.sweeping import Disagreement
from mscompat.features.discover.used_names import used_by
from mscompat.judge.arrays import tolerance_for
from mscompat.records.observation import Raised

X = Array("float32", (2,), ("1.5", "-2"))
CALL = GeneratedCall("ops.f", (Argument(X),))
JUDGE = OutcomeJudge(tolerance_for(Options(), Settings(), "CPU"))
RAISED, DIED = CallOutcome(error="TypeError", message="no"), CallOutcome(died="killed by SIGSEGV")


def gave(*numbers, dtype="float32"):
    return CallOutcome("Tensor", (Leaf(dtype, (len(numbers),), np.array(numbers, dtype).tobytes()),))


def member(path, kind):
    parameters = (
        MemberParameter("mode", "'a'", ("'a'", "'b'"), kind in ("class", "layer")),
        MemberParameter("n", "1", (), False),
        MemberParameter("axes", "[]", (), False),
    )
    return Member(path, kind, path, "", (), "", parameters)


@pytest.mark.parametrize(
    ("before", "after", "symptom"),
    [
        (gave(1, np.nan), gave(1.000001, np.nan), None),
        (gave(1, 2, 0), gave(1, 2, 1e-7), None),
        (gave(1, 2), gave(1.001, 2), "values"),
        (gave(1e30, 1, 1), gave(1e30, 1, 1.01), "values"),
        (gave(1e-9, 2e-9), gave(0, 0), "values"),
        (gave(2**60, dtype="int64"), gave(2**60 + 1, dtype="int64"), "values"),
        (gave(1), gave(np.inf), "not finite"),
        (gave(1), gave(1, dtype="float16"), "dtype"),
        (gave(1), gave(1, 1), "shape"),
        (gave(1), replace(gave(1), layout="(Tensor)"), "layout"),
        (gave(1), RAISED, "broke"),
        (RAISED, DIED, "crashed"),
        (DIED, gave(1), "fixed"),
        (RAISED, CallOutcome(error="ValueError", message="other words"), None),
    ],
)
def test_how_two_outcomes_differ(before, after, symptom):
    assert JUDGE.symptom(CALL, before, after) == symptom


@pytest.mark.parametrize(
    ("before", "after", "nudged", "is_rounding"),
    [
        (gave(3e-7), gave(-1e-7), gave(5e-7), True),
        (gave(47.3, 9e3, 9e3), gave(47.31, 9e3, 9e3), gave(47.3, 9000.002, 9000.003), True),
        (gave(3e-7), gave(1e-3), gave(5e-7), False),
        (gave(3e-7), gave(-1e-7), gave(3e-7), False),
        (gave(2), gave(3), gave(3), False),  # a tie that is rounded the other way
        (gave(3e-7), gave(-1e-7), RAISED, False),
    ],
)
def test_a_nudge_excuses_rounding_but_no_jump(before, after, nudged, is_rounding):
    assert JUDGE.symptom(CALL, before, after) == "values"
    assert JUDGE.is_rounding(CALL, before, after, nudged) is is_rounding


def test_the_elements_that_differ_are_shown():
    before, after = gave(*[np.nan] * 40), gave(*[np.nan] * 25, 4, *[np.nan] * 14)
    assert after.shown_beside(before).startswith("float32[40] from element 25: 4.0 nan")
    assert before.shown_beside(RAISED).startswith("float32[40] nan nan")


def test_an_unsteady_output_hides_neither_its_dtype_nor_the_other_outputs():
    def pair(first, second, dtype="float32"):
        return CallOutcome("(Tensor, Tensor)", gave(first).leaves + gave(second, dtype=dtype).leaves)

    steady = JUDGE.steady_part(CALL, pair(1, 5), pair(1, 6))
    others = pair(1, 7), pair(2, 7), pair(1, 7, "int32")
    assert [JUDGE.symptom(CALL, steady, each) for each in others] == [None, "values", "dtype"]


@pytest.mark.parametrize("calls_in_a_job", [2, 0])
def test_a_job_that_raises_between_calls_is_started_again_if_it_got_anywhere(tmp_path, calls_in_a_job):
    class RaisingLate(CallRunner):
        def _start(self, job, work, journal, disturbance):
            with journal.open("a") as file:
                for key in list(work)[:calls_in_a_job]:
                    print(json.dumps({"key": key, "outcome": {"layout": work[key]}}), file=file)
            return Raised(type="RuntimeError", cause="Create kernelmod failed")

    runner = RaisingLate(SimpleNamespace(info=SimpleNamespace(name="2.10.0")), tmp_path / "journal")
    if calls_in_a_job:
        assert [each.layout for each in runner.run("abcde")] == list("abcde")
    else:
        with pytest.raises(SetupError, match="could not run the calls: RuntimeError"):
            runner.run("abcde")


class Scripted:
    """A runner whose nth process gives the nth outcome, for any call. The last one goes on."""

    def __init__(self, outcomes):
        self.outcomes, self.processes = outcomes, set()

    def last_of(self, _codes, disturbance=0):
        self.processes.add(disturbance)
        return self.outcomes[min(disturbance, len(self.outcomes) - 1)]

    def run(self, codes):
        return [self.outcomes[0] for _ in codes]


def confirmed_symptom(*runners):
    found = Confirmer(runners, JUDGE).first_of([Suspect(CALL, [])])
    return found and found.symptom


@pytest.fixture
def no_waiting(monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)


@pytest.mark.parametrize(
    ("first", "second", "symptom"),
    [
        ([gave(1)], [gave(2)], "values"),
        ([gave(1)], [DIED], "crashed"),
        ([gave(1)], [*map(gave, range(2, 30))], "flaky"),
        ([gave(1)], [*map(gave, range(1, 30))], "flaky"),
        ([gave(1)], [gave(2), gave(1)] * 15, "flaky"),
        ([gave(1)], [DIED, gave(1)] * 15, "flaky"),
        ([gave(1)] * 3 + [gave(2)], [gave(2)], None),
        ([gave(1)] * 3 + [DIED], [DIED], None),
        ([gave(1)] * 6 + [gave(0)], [*map(gave, range(2, 30))], None),
        ([RAISED], [gave(2), RAISED] * 15, None),
    ],
)
def test_a_finding_needs_a_first_target_that_stays_steady(no_waiting, first, second, symptom):
    assert confirmed_symptom(Scripted(first), Scripted(second)) == symptom


def test_one_odd_run_is_soon_given_up(no_waiting):
    second = Scripted([gave(2), gave(1)])
    assert confirmed_symptom(Scripted([gave(1)]), second) is None
    assert len(second.processes) < 8


@pytest.mark.parametrize("usual_share", [0.3, 0.5, 0.7, 0.9])
def test_stale_memory_on_both_targets_is_no_finding(no_waiting, usual_share):
    generator = random.Random(1)

    def target():
        return Scripted(
            [gave(1 if generator.random() < usual_share else generator.random()) for _ in range(25)]
        )

    assert sum(bool(confirmed_symptom(target(), target())) for _ in range(200)) <= 1


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("ops.f", "function"),
        ("ops.F", "class"),
        ("nn.F", "layer"),
        ("nn.F", "optimizer"),
        ("Tensor", "function"),
        ("Tensor.T", "property"),
        *((f"Tensor.{name}", "method") for name in ("f_", "__iadd__", "__rsub__", "__setitem__", "__neg__")),
    ],
)
def test_every_generated_call_is_python_that_sets_result(path, kind):
    own, generator = member(path, kind), random.Random(0)
    started = (seeds.candidates(own, []) or seeds.guesses(own))[::7]
    varied = [each for seed in started for each in variations.of_arguments(seed, own)]
    calls = started + [each for each in varied if seeds.fits(own, each.arguments)]
    calls += [each for seed in started for each in variations.of_data(seed, own, generator)]
    calls += variations.compiled(calls, generator)
    assert len(calls) > (5 if kind == "optimizer" else 20)
    for call in calls:
        assert "result" in compile(ast.parse(call.code), "call", "exec").co_names, call.code


def test_a_large_example_is_scaled_down_with_its_channels():
    images = Argument(replace(X, shape=(1, 120, 1024, 640)))
    example = GeneratedCall("nn.F", (Argument("120", is_setup=True), Argument("3", is_setup=True), images))
    (channels, kernel, scaled), *_ = (
        each.arguments for each in seeds.candidates(member("nn.F", "layer"), [example])
    )
    assert scaled.value.size <= seeds.MAX_ELEMENTS
    assert (int(channels.value), kernel.value) == (scaled.value.shape[1], "3")


def test_a_wide_layer_is_scaled_down_although_its_input_is_small():
    defaults = {"rows": None, "heads": "8", "width": "512", "num_decoder_layers": "6", "step": "100"}
    parameters = tuple(MemberParameter(name, default, (), True) for name, default in defaults.items())
    example = GeneratedCall("nn.F", (Argument("20000", is_setup=True), Argument(replace(X, shape=(2, 512)))))
    *_, call = seeds.candidates(replace(member("nn.F", "layer"), parameters=parameters), [example])
    assert "nn.F(8, width=8, num_decoder_layers=1)" in call.code
    assert [each.shape for each in call.arrays] == [(2, 8)]


def test_the_spellings_of_one_operation_share_a_stem():
    paths = "ops.ACos", "mint.arccos", "Tensor.acos_", "ops.AcosExt", "ops.inplace_acos"
    assert {stem_of(each) for each in paths} == {"acos"} != {stem_of("ops.acosh")}


def test_calls_are_grouped_by_what_they_have_in_common():
    def found(name, symptom, *edits, failure=""):
        return Disagreement(replace(CALL, name=name, edits=edits), symptom, failure, True)

    disagreements = [
        found("ops.tanh", "values"),
        found("Tensor.tanh", "values", "0-d", "dtype"),
        found("ops.exp", "values"),
        found("ops.mul", "dtype", "0-d"),
        found("ops.div", "dtype", "0-d"),
        found("ops.sum", "broke", "0-d", failure="TypeError: For 'ReduceSum', the axis[3] must be below 2"),
        found("ops.max", "broke", "0-d", failure="TypeError: For 'ArgMax', the axis[-1] must be below 0"),
        found("ops.min", "broke", "0-d", failure="TypeError: For 'ArgMin', keep_dims is gone"),
        found("ops.one_hot", "broke", "dtype", failure="TypeError: For primitive[OneHot], got UInt8"),
        found("nn.Embedding", "broke", "dtype", failure="TypeError: For primitive[OneHot], got Int8"),
        found("ops.lerp", "broke", "dtype", failure="TypeError: For primitive[Lerp], got Float64"),
        found("Tensor.argmin", "broke", "0-d", failure="RuntimeError: Unknown Error!"),
        found("ops.argmin", "broke", failure="RuntimeError: Unknown Error!"),
        found("ops.complex", "broke", failure="RuntimeError: Unknown Error!"),
        found("ops.known", "dtype", "0-d"),
    ]
    clusters = clusters_of(disagreements, lambda each: ("a-change",) * (each.call.name == "ops.known"))
    assert {
        (*sorted(each.call.name for each in cluster.members), *cluster.changes) for cluster in clusters
    } == {
        ("Tensor.tanh", "ops.tanh"),
        ("ops.exp",),
        ("ops.div", "ops.mul"),
        ("ops.max", "ops.sum"),
        ("ops.min",),
        ("nn.Embedding", "ops.one_hot"),
        ("ops.lerp",),
        ("Tensor.argmin", "ops.argmin"),
        ("ops.complex",),
        ("ops.known", "a-change"),
    }


def test_an_error_with_no_headline_is_told_by_its_first_section_that_says_something():
    def section(title, text):
        return f"\n{'-' * 52}\n- {title}: (For framework developers)\n{'-' * 52}\n{text}\n"

    stock = section("Framework Unexpected Exception Raised", "Please create an issue.")
    built = section(
        "Kernel build failed", "CPU kernel op [Default/Complex-op2] Resize failed.\nnode: @graph_7"
    )
    stack = section("C++ Call Stack", "cpu_device_context.cc:570 CreateKernel")
    messages = stock + built + stack, "Too large." + built, stack
    assert [CallOutcome(error="RuntimeError", message=each).failure for each in messages] == [
        "RuntimeError: Kernel build failed: CPU kernel op [Default/Complex-op2] Resize failed.",
        "RuntimeError: Too large.",
        "RuntimeError: ",
    ]


def test_a_rule_needs_its_name_its_symptom_its_traits_and_its_error():
    call = GeneratedCall(
        "ops.div", (Argument(replace(X, dtype="int32")), Argument("5"), Argument("'floor'", "mode"))
    )
    rule = CallRule("mint.* ops.div", "broke", "int32|int64 floor python-int -gradient", "Init Failed")
    facts = call.name, "broke", set(traits_of(call)), "RuntimeError: Init Failed"
    assert rule.fits(*facts)
    for field, other in zip(rule._fields, ("ops.divide", "values", "int32 -floor", "Shape"), strict=True):
        assert not rule._replace(**{field: other}).fits(*facts)


def test_the_names_that_a_project_may_call(tmp_path):
    source = "import numpy as np\r\nfrom mindspore.ops import clamp as é\r\nimport mindspore.nn as layers\r\n"
    source += "getattr(layers, 'GELU')()(é(x).softmax(0)) + np.tanh(1)\r\n"
    (tmp_path / "mödel.py").write_text(source, "utf-8-sig")
    used = ["ops.clamp", "nn.GELU", "Tensor.softmax", "Tensor.__add__"]
    assert list(filter(used_by([tmp_path]), [*used, "ops.tanh", "mint.clamp", "nn.ReLU"])) == used


@pytest.mark.parametrize(
    ("files", "why"), [({}, "no Python file"), ({"a.py": "def ("}, "a.py:1: syntax error")]
)
def test_a_project_that_cannot_be_read_is_refused(tmp_path, files, why):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(UsageError, match=why):
        used_by([tmp_path])
