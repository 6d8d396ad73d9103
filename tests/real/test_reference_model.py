"""The reference's Model, callbacks, metrics, checkpoints and pipelines, against real releases."""

import pytest

from harness import EXAMPLES, NEW

EDGES = EXAMPLES / "model" / "edges.py"


@pytest.mark.parametrize("release", [NEW, pytest.param("2.0.0", marks=pytest.mark.matrix)])
def test_the_reference_agrees_on_the_corners_of_model(project, release):
    result = project.run("compare", release, f"reference@{release}", "--cases", EDGES, "-n", "1")
    assert list(result.verdicts.values()) == ["same"] * 5, result.out


@pytest.mark.parametrize("release", [NEW, pytest.param("2.0.0", marks=pytest.mark.matrix)])
def test_the_reference_agrees_on_the_corners_of_pipelines_or_declines_them(project, release):
    cases = EXAMPLES / "pipelines" / "edges.py"
    result = project.run("compare", release, f"reference@{release}", "--cases", cases, "-n", "1")
    expected = {key: "not-run" if "::declined" in key else "same" for key in result.verdicts}
    assert (result.verdicts, len(expected)) == (expected, 14), result.out


MODELLED = """
import os

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import communication, nn, train
from mindspore.modelled import attach_ascend


def steps_with_a_fault(**options):
    os.environ["MS_ENABLE_TFT"] = "{UCE:1}"
    ms.set_context(mode=ms.GRAPH_MODE)
    attach_ascend().inject_fault(5)
    communication.init()
    net, steps = nn.Dense(1, 1), []
    data = ds.NumpySlicesDataset((np.ones((3, 1), "f"),) * 2, ["x", "y"], shuffle=False).batch(1)
    note = train.LambdaCallback(on_train_step_end=lambda run: steps.append(run.original_args().cur_step_num))
    callbacks = [train.TFTRegister(0, "127.0.0.1", 2000, "saved"), note]
    train.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params())).train(6, data, callbacks, **options)
    return steps


@case
def only_sink_mode_counts_on_from_the_repair():
    assert steps_with_a_fault(dataset_sink_mode=True, sink_size=1) == [1, 2, 3, 4, 5, 6]
    assert steps_with_a_fault()[:7] == [1, 2, 3, 4, 2, 3, 4]
    return "ok"


@case(each={"step": {"step": 0}, "repair": {"step": 2, "repair_step": 2}, "then": {"step": 1, "then": "go"}})
def impossible_fault(options):
    try:
        attach_ascend().inject_fault(**options)
    except ValueError as error:
        return str(error)
    raise AssertionError("it was accepted")


@case
def overriding_a_private_method():
    class Saver(train.ModelCheckpoint):
        def _save_ckpt(self, cb_params, force_to_save=False):
            pass

    return "ok"
"""


def test_the_modelled_device_resumes_and_refuses_impossible_faults(project):
    project.cases(MODELLED)
    result = project.run("compare", "reference@2.4.0", "reference@2.5.0", "--cases", "cases", "-n", "1")
    verdicts = result.verdicts
    assert verdicts.pop("mine.py::overriding_a_private_method") == "not-run"
    assert list(verdicts.values()) == ["same"] * 4, result.out
