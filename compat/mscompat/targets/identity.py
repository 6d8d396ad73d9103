"""Ask a running target what it really is."""

import json
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from mscompat.base.errors import SetupError
from mscompat.base.files import TASKS
from mscompat.cases.model import Case, Options
from mscompat.cases.observer import Conditions
from mscompat.records.observation import Missing, Observation, Returned, summarize
from mscompat.records.results import ShimReport, TargetInfo
from mscompat.targets.install.reference import is_numpy_1
from mscompat.targets.install.releases import NO_PKG_RESOURCES, PKG_RESOURCES
from mscompat.targets.spec import DISTRIBUTIONS, Spec
from mscompat.targets.target import Target

CHECK_SECONDS = 300.0


def check_case(name: str, **variables: str) -> Case:
    """One of the probe's own cases."""
    path = str(TASKS / "checks.py")
    return Case(name, "function", path, function=name, options=Options(env=variables, timeout=CHECK_SECONDS))


def describe_interpreter(target: Target) -> None:
    """Fill in the target's `info` with what is known without importing MindSpore."""
    observation = target.observe(check_case("interpreter"), Conditions(imports_mindspore=False))
    if not isinstance(observation, Returned):
        raise SetupError(summarize(observation))
    _fill(target.info, json.loads(observation.value))


def identify(target: Target, spec: Spec, prefix: Path | None) -> None:
    """Fill in the target's `info`; it is an error if the MindSpore imported is not the one expected.

    `prefix` is the folder of an environment that we installed.
    """
    observation = _on_its_device(target, "identity")
    if not isinstance(observation, Returned):
        problem = summarize(observation)
        if "No module named 'mindspore'" in problem:
            raise no_mindspore(spec)
        if "Unsupported device target" in problem:
            raise SetupError(f"this build or this machine has no {spec.device} device: {problem}")
        if NO_PKG_RESOURCES in problem:
            raise SetupError(f"{problem}. It needs {PKG_RESOURCES.requirement}: {PKG_RESOURCES.why}.")
        raise SetupError(f"{problem.rstrip('.')}. `mscompat doctor` on this target may name the cause.")
    info, facts = target.info, json.loads(observation.value)
    _fill(info, facts)
    target.endpoint.own_words, target.endpoint.code.editable = facts["own_words"], facts["editable"]
    info.location, info.device, info.mode = facts["location"], facts["device"], facts["mode"]
    found = f"imported MindSpore {facts['version']} from {info.location}"
    try:
        imported = Version(facts["version"])
        expected = spec.release or Version(info.release or facts["version"])
    except InvalidVersion:
        raise SetupError(f"{found}, whose version cannot be understood") from None
    # Post-releases and local builds may leave their suffix out of `__version__`.
    if Version(imported.public) not in (Version(expected.public), Version(expected.base_version)):
        raise SetupError(f"mismatch: expected MindSpore {expected}, but {found}")
    if prefix and spec.is_real and not Path(facts["location"]).is_relative_to(prefix.resolve()):
        raise SetupError(f"mismatch: expected the MindSpore installed in {prefix}, but {found}")
    if spec.device not in (None, info.device):
        raise SetupError(f"mismatch: asked for the {spec.device} device, but MindSpore is on {info.device}")
    if info.device != "CPU" and (used := _on_its_device(target, "device")) != Returned(info.device):
        info.fell_back = used == Returned("CPU")
        raise SetupError(f"an operator does not run on the {info.device} device: {summarize(used)}")
    info.release = str(expected)
    if spec.kind == "reference":
        if not is_numpy_1(numpy := info.dependencies["numpy"]):
            raise SetupError(f"the reference needs NumPy 1, as real releases do, but its path has {numpy}")
        if not prefix:  # the rest of mscompat's own environment has no bearing on it
            info.dependencies = {name: info.dependencies[name] for name in ("autograd", "numpy")}


def _on_its_device(target: Target, check: str) -> Observation:
    observation = target.observe(check_case(check))
    if isinstance(observation, Missing) and observation.fell_back:
        target.info.fell_back = True
        raise SetupError(f"{observation.reason}, and gave no error")
    return observation


def try_shims(target: Target, like: str) -> ShimReport:
    observation = target.observe(check_case("shims", MSCOMPAT_LIKE=like))
    if not isinstance(observation, Returned):
        raise SetupError(f"the shims could not be applied: {summarize(observation)}")
    return ShimReport(**json.loads(observation.value))


def no_mindspore(spec: Spec) -> SetupError:
    return SetupError(
        f"{spec.path} has no MindSpore. Install it there, or name a release such as 2.10.0 and mscompat "
        "installs it apart. Only CANN's part of PYTHONPATH is passed on; --pythonpath adds a folder."
    )


def _fill(info: TargetInfo, facts: dict[str, dict[str, str]]) -> None:
    packages = {str(canonicalize_name(name)): version for name, version in facts["packages"].items()}
    info.python = str(facts["python"])
    if info.evidence == "measured":
        info.system = {"architecture": str(facts["architecture"]), **info.system}
    info.release = next((version for name, version in packages.items() if name in DISTRIBUTIONS), None)
    info.dependencies = {name: packages[name] for name in sorted(packages.keys() - DISTRIBUTIONS)}
