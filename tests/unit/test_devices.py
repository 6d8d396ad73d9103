"""Tolerances by dtype and device, and the choice of goldens, suites and cards."""

import numpy as np
import pytest

from harness import NEW, OLD
from mscompat.base.settings import Settings, override
from mscompat.cases.model import Case, Options
from mscompat.cases.observer import Observer
from mscompat.changes.releases import RECORDED
from mscompat.judge.judging import Judge
from mscompat.probe.encode import encode
from mscompat.records.observation import Missing, Returned
from mscompat.records.results import TargetInfo
from mscompat.targets.machine import confinement, visible_devices


class Fixed(Observer):
    def __init__(self, device, observation):
        self.info, self.observation = TargetInfo(device, "measured", NEW, device=device), observation

    @property
    def asked_device(self):
        return self.info.device

    def observe(self, case, conditions):
        return self.observation


def verdicts(values, dtype, devices=("CPU", "CPU"), options=None, **settings):
    observed = [Returned(encode(np.array([value], dtype))) for value in values]
    judge = Judge(list(map(Fixed, devices, observed)), override(Settings(), **settings))
    return " ".join(judge.compare(Case("a.py::b", "function", options=Options(**options or {}))).verdicts)


@pytest.mark.parametrize(
    ("values", "dtype", "given", "expected"),
    [
        ((1, 1 + 2**-10), "float16", {}, "same"),
        ((1, 1 + 2**-9), "float16", {}, "changed"),
        ((1, 1 + 2**-10), "float32", {}, "changed"),
        ((1, 1 + 2**-10), "float16", {"rtol": 1e-5}, "changed"),
        ((1, 1.00005), "float32", {"devices": ("CPU", "GPU")}, "same"),
        ((1, 1.00005), "float32", {"devices": ("GPU", "CPU")}, "same"),
        ((1, 1.001), "float32", {"devices": ("CPU", "Ascend")}, "changed"),
        ((1, 1.00005, 1.0001), "float32", {"devices": ("CPU", "CPU", "GPU")}, "changed same"),
        ((1, 1.01), "float32", {"tolerances": {"cpu": {"Float32": {"rtol": 0.1}}}, "rtol": 0}, "same"),
        ((1, 1.01), "float64", {"tolerances": {"cpu": {"float32": {"rtol": 0.1}}}}, "changed"),
        ((1, 1.01), "float32", {"tolerances": {"GPU": {"float32": {"rtol": 0.1}}}}, "changed"),
        ((1, 1.01), "float32", {"options": {"rtol": 0.1}, "rtol": 0}, "same"),
        ((7, 8), "uint8", {}, "changed"),
        ((7, 8), "uint8", {"options": {"levels": 1}}, "same"),
        ((7, 9), "uint8", {"options": {"levels": 1}}, "changed"),
        ((7, 8), "int32", {"options": {"levels": 1}, "devices": ("CPU", "GPU")}, "changed"),
    ],
)
def test_tolerance_goes_by_dtype_and_device(values, dtype, given, expected):
    assert verdicts(values, dtype, **given) == expected


@pytest.mark.parametrize("other", [Returned(1), Missing("no golden"), Missing("fell back", fell_back=True)])
def test_a_fall_back_is_a_failure_whatever_it_is_compared_with(other):
    observers = [Fixed("GPU", other), Fixed("GPU", Missing("fell back", fell_back=True))]
    result = Judge(observers, Settings()).compare(Case("a.py::b", "function"))
    assert (result.verdicts, result.exit_code, result.details[0].fingerprint) == (["broke"], 1, "")


@pytest.mark.parametrize(
    ("device", "variables", "expected"),
    [
        ("Ascend", {}, ["0"]),
        ("Ascend", {"DEVICE_ID": "2"}, ["2"]),
        ("Ascend", {"DEVICE_ID": "9"}, []),
        ("Ascend", {"ASCEND_RT_VISIBLE_DEVICES": "1, 2"}, ["1", "2"]),
        ("Ascend", {"ASCEND_RT_VISIBLE_DEVICES": "1,2", "DEVICE_ID": "1"}, ["2"]),
        ("Ascend", {"ASCEND_VISIBLE_DEVICES": "4-6"}, ["0", "1", "2"]),
        ("GPU", {"NVIDIA_VISIBLE_DEVICES": "all"}, ["0"]),
        ("GPU", {"NVIDIA_VISIBLE_DEVICES": "2,5"}, ["0", "1"]),
        ("GPU", {"CUDA_VISIBLE_DEVICES": "3, 1"}, ["3", "1"]),
        ("GPU", {"CUDA_VISIBLE_DEVICES": ""}, []),
        ("GPU", {"CUDA_VISIBLE_DEVICES": "-1"}, []),
        ("CPU", {"DEVICE_ID": "0"}, []),
    ],
)
def test_only_the_cards_that_were_given_are_used(tmp_path, device, variables, expected):
    for name in ("nvidia2", "nvidia5", "nvidiactl", "davinci4", "davinci5", "davinci6", "davinci_manager"):
        (tmp_path / name).touch()
    assert visible_devices(device, variables, tmp_path) == expected


def test_a_worker_sees_its_card_as_the_first():
    assert confinement("Ascend", "3") == {"ASCEND_RT_VISIBLE_DEVICES": "3", "DEVICE_ID": "0"}
    assert confinement("CPU", "3") == {}


@pytest.mark.slow
def test_a_device_without_goldens_is_told_of_the_cpus(project):
    command = ("compare", f"golden@{OLD}", f"golden@{NEW}", "--suite", "devices", "--device", "gpu")
    alone = project.run(*command)
    assert (alone.code, "--against CPU" in alone.out) == (3, True)
    against = project.run(*command, "--mode", "graph", "--against", "cpu")
    assert [(each["device"], each["mode"]) for each in against.json["targets"]] == [("CPU", "graph")] * 2
    assert against.code == 0


@pytest.mark.slow
def test_the_devices_suite_is_recorded_in_graph_mode_and_explained(project):
    releases = [f"golden@{release}" for release in RECORDED]
    result = project.run("compare", *releases, "--suite", "devices", "--mode", "graph")
    assert not {"not-run", "untested"} & result.json["counts"].keys()
    assert "unexplained" not in result.out


@pytest.mark.slow
def test_the_quick_suite_says_that_it_is_a_part_and_leaves_no_golden_unused(project):
    whole, quick = (
        project.run("compare", f"golden@{NEW}", f"golden@{NEW}", *more) for more in ([], ["--suite", "Quick"])
    )
    assert (whole.code, quick.code) == (0, 0)
    assert len(quick.cases) + quick.json["outside_suite"] == len(whole.cases) > 2 * len(quick.cases)
    assert ["`--suite all` adds" in each.out for each in (whole, quick)] == [False, True]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (["--suite", "fast"], "", "quick, devices, all"),
        (["--suite", "quick", "--cases", "cases"], "", "only your own"),
        (["--against", "cpu-fast"], "", "pynative, graph"),
        ([], "tolerances.TPU.float32.rtol = 1", "CPU, GPU, Ascend"),
        ([], "tolerances.GPU.float.rtol = 1", "float16, bfloat16"),
        ([], "tolerances.GPU.float32.rtol = 1\ntolerances.gpu.float16.rtol = 1", "one thing twice"),
    ],
)
def test_wrong_choices_are_named(project, arguments, settings, message):
    project.cases("@case\ndef one(): return 1")
    project.write("pyproject.toml", f"[tool.mscompat]\n{settings}")
    result = project.run("compare", f"golden@{OLD}", f"golden@{NEW}", *arguments)
    assert (result.code, message in result.err) == (2, True), result.err
