"""Where cases really run, what `record` admits, and what they cover; on a real release."""

import os
import platform

import pytest

from harness import NEW
from mscompat.base.settings import Settings
from mscompat.cases.discovery import choose_sources, discover
from mscompat.records.observation import Missing
from mscompat.targets.machine import visible_devices
from mscompat.targets.pool import open_targets
from mscompat.targets.spec import TargetSpecs, parse_target

SUNK = "devices/execution.py::train[sunk]"
# A build that takes any device, and stays on the CPU.
TAKES_ANY_DEVICE = """
import mindspore
set_context = mindspore.set_context
mindspore.set_context = lambda device_target=None, **rest: set_context(**rest)
"""


def test_the_result_says_that_the_cpu_did_not_sink(project):
    result = project.run("check", NEW, "--mode", "graph", "--against", "cpu-pynative", "--only", SUNK)
    assert result.code == 0
    recorded, measured = (outcome["ran_on"] for outcome in result.cases[SUNK]["outcomes"])
    assert (recorded, measured) == ({"sink": "off"}, {"device": "CPU", "mode": "graph", "sink": "off"})


@pytest.mark.skipif(bool(visible_devices("GPU")), reason="this machine has a GPU")
def test_an_absent_device_is_not_run_and_a_silent_fall_back_fails(project):
    command = ("check", NEW, "--device", "GPU", "--against", "CPU", "--only", SUNK)
    absent = project.run(*command)
    assert (absent.code, absent.verdicts[SUNK], "no GPU device" in absent.out) == (3, "not-run", True)
    project.write("fault/sitecustomize.py", TAKES_ANY_DEVICE)
    project.write("pyproject.toml", f"[tool.mscompat]\nenv.PYTHONPATH = '{project.folder / 'fault'}'")
    silent = project.run(*command)
    assert (silent.code, silent.verdicts[SUNK], "fell back to the CPU" in silent.out) == (1, "broke", True)


def test_a_case_that_ends_on_the_cpu_has_fallen_back_even_if_it_raises_as_it_may(project):
    path = project.cases("@case\ndef returns(): return 1\n@case(may_raise=True)\ndef raises(): return 1 / 0")
    fault = project.write("fault/sitecustomize.py", TAKES_ANY_DEVICE).parent
    settings = Settings(device="GPU", env={"PYTHONPATH": str(fault)})
    with open_targets(TargetSpecs([parse_target(NEW, settings)], settings), servers=0) as pool:
        observer = pool.connect(
            pool.start()[0].endpoint
        )  # not confirmed, which would catch this build at once
        seen = list(map(observer.observe, discover(choose_sources([str(path)], [], settings))))
    assert seen == [Missing("it fell back to the CPU from the GPU device", fell_back=True)] * 2


@pytest.mark.matrix
@pytest.mark.skipif(
    platform.machine() != "x86_64" or len(os.sched_getaffinity(0)) < 2, reason="nothing to vary here"
)
def test_record_admits_only_what_holds_on_other_machines(project):
    project.cases(
        """
        import os
        import numpy as np
        @case
        def cores(): return len(os.sched_getaffinity(0))
        @case
        def instructions(): return np.core._multiarray_umath.__cpu_features__["AVX2"]
        @case
        def unseeded(): return np.random.rand()
        @case
        def steady(): return 1
        """
    )
    project.write("s/cores.py", "import os; print(len(os.sched_getaffinity(0)))")
    result = project.run("record", NEW, "--cases", "cases", "--scripts", "s", "-n", "2")
    causes = {name: why.partition(",")[0] for name, why in result.json["not_portable"].items()}
    assert causes == {
        "mine.py::cores": "under other CPU affinity",
        "cores.py": "under other CPU affinity",
        "mine.py::instructions": "under an older instruction set",
    }
    assert (result.code, result.json["recorded"]) == (1, ["mine.py::steady"])
    assert list(result.json["flaky"]) == ["mine.py::unseeded"]
    local = project.run("record", NEW, "--cases", "cases", "-k", "cores", "--this-machine")
    assert (local.code, local.json["recorded"]) == (0, ["mine.py::cores"])


def test_coverage_counts_what_returns_and_nothing_else(project):
    project.cases(
        """
        import mindspore as ms
        import mindspore.dataset as ds
        from mindspore import nn, train
        @case
        def used():
            metric = train.MAE()
            metric.update([1.0], [2.0])
            return ds.NumpySlicesDataset([1, 2]).batch(2).get_dataset_size(), ds.vision.Inter.LINEAR
        @case(may_raise=True)
        def refused_by_a_validator(): return ds.NumpySlicesDataset([1]).take(-5)
        @case(may_raise=True)
        def raised_in_its_body(): return train.MSE().eval()
        @case
        def layer_that_runs(): return nn.CellList([nn.ReLU()])[0](ms.Tensor([1.0]))
        @case(may_raise=RuntimeError)
        def layer_with_no_kernel(): return nn.Roll(1, 0)(ms.Tensor([1.0, 2.0]))
        @case
        def layers_that_return_their_input():
            return nn.Identity()(nn.DropoutExt()(nn.Dropout2dExt()(ms.Tensor([[[[1.0]]]]))))
        @case
        def layer_only_built(): return nn.Dense(1, 2).weight.shape
        @case
        def only_named(): return nn.Adam.__name__
        @case
        def fails(): return train.Accuracy() / 0
        """
    )
    result = project.run("coverage", NEW, "--cases", "cases", "--min", "50", "--markdown", "table.md")
    covered, missing = (
        {path.split(".", 2)[2] for area in result.json["areas"] for path in area[key]}
        for key in ("covered", "missing")
    )
    assert {"NumpySlicesDataset", "Dataset.batch", "MAE", "MAE.update", "MSE", "vision.Inter"} <= covered
    assert {"Dataset.take", "MSE.eval", "MAE.eval", "Adam", "Accuracy", "vision.Border"} <= missing
    assert {"ReLU", "CellList", "Identity"} <= covered
    assert {"Roll", "Dense", "DropoutExt", "Dropout2dExt"} <= missing
    assert (result.code, list(result.json["failed"])) == (1, ["mine.py::fails"])
    assert "`nn.Adam`" in (project.folder / "table.md").read_text()
