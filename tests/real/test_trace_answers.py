"""`trace` on the example training scripts, whose answers are known."""

import shutil
import tomllib

import pytest

from harness import EXAMPLES, NEW, OLD, quick_ones

TRAINING = EXAMPLES / "training"
EXPECTED = tomllib.loads((TRAINING / "diverging/expected.toml").read_text())
HEALTHY = sorted(path.stem for path in (TRAINING / "healthy").glob("*.py"))
QUICK_AND_HEALTHY = "jit_step_with_aux"
NEVER_SHOW_A_LOSS = {"manual_updates", "augmented_autoencoder"}


def trace(project, script, *arguments):
    shutil.copy(TRAINING / script, project.folder)
    return project.run("trace", "--no-origins", *arguments, "--", script.rpartition("/")[2])


def test_the_examples_cover_every_stage_and_every_kind_of_data():
    assert set(EXPECTED) == {path.stem for path in (TRAINING / "diverging").glob("*.py")}
    assert {each["stage"] for each in EXPECTED.values()} == {
        "data",
        "init",
        "forward",
        "update",
        "state",
        "eval",
    }
    assert {each.get("kind") for each in EXPECTED.values()} == {None, "order", "rows", "values", "dtype"}
    assert len(HEALTHY) >= 20


@pytest.mark.parametrize("name", quick_ones(EXPECTED, "other_order"))
def test_the_first_divergence_is_found(project, name):
    expected = dict(EXPECTED[name])
    result = trace(project, f"diverging/{name}.py", *expected.pop("targets"))
    assert result.code == 1, result.out
    found = result.json["first_divergence"]
    assert expected.pop("name", "") in found["name"]
    assert {key: found[key] for key in expected} == expected
    assert found["file"] == f"{name}.py"
    assert f"{found['stage']}, step {found['step']}, {found['name']}" in result.out
    assert f"at {name}.py:{found['line']}" in result.out


@pytest.mark.parametrize("name", quick_ones(HEALTHY, QUICK_AND_HEALTHY))
def test_a_healthy_script_raises_no_alarm(project, name):
    needs_newer = "Healthy from 2.7.0" in (TRAINING / f"healthy/{name}.py").read_text()
    result = trace(
        project, f"healthy/{name}.py", OLD if needs_newer or name == QUICK_AND_HEALTHY else "2.0.0", NEW
    )
    assert (result.code, result.json["first_divergence"]) == (0, None), result.out
    assert len(result.json["unseen"]) == (name in NEVER_SHOW_A_LOSS), result.out
    assert result.json["last_agreed_step"] == result.json["endings"][0]["steps"] > 0


@pytest.mark.matrix
def test_rounding_that_grows_is_reported_as_drift(project):
    result = trace(project, "healthy/long_conv_model.py", "2.0.0", NEW)
    drift = result.json["drift"]
    assert (result.code, drift["held_every"]) == (0, 1), result.out
    assert 1e-3 < drift["loss_gap"] < 10 * drift["own_loss_gap"]
    assert [point[0] for point in result.json["losses"]] == list(range(1, 241))


@pytest.mark.matrix
def test_mindcv_trains_alike_on_two_recent_releases(project):
    result = trace(project, "mindcv_resnet.py", OLD, NEW, "--with", "mindcv==0.3.0")
    assert (result.code, result.json["last_agreed_step"], result.json["unseen"]) == (0, 6, []), result.out
    _, first, second, _ = result.json["losses"][0]
    assert first == pytest.approx(second, rel=1e-5)


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("options", "stage", "step", "name", "change"),
    [
        ([], "init", 0, "conv1.weight", "dense-default-init"),
        (["--replay", "init"], "state", 1, "moving_variance", "batchnorm-unbiased-variance"),
    ],
)
def test_mindcv_diverges_for_two_known_reasons_from_the_oldest(project, options, stage, step, name, change):
    result = trace(project, "mindcv_resnet.py", "2.0.0", NEW, "--with", "mindcv==0.3.0", *options)
    found = result.json["first_divergence"]
    assert (result.code, found["stage"], found["step"], found["changes"]) == (1, stage, step, [change])
    assert name in found["name"]
