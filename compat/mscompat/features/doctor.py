"""`doctor`: find out whether a target's environment is sound, and which devices it has."""

import os
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
from packaging.version import Version
from rich.text import Text
from typer import Typer

from mscompat.base.errors import EXIT_DIFFERENT, EXIT_INCOMPLETE, SetupError, UsageError
from mscompat.base.settings import DEVICES, Settings
from mscompat.cases.command import project_of
from mscompat.cases.observer import Conditions
from mscompat.features.options import TargetName, TargetOptions, with_options
from mscompat.features.output import Destinations, JsonFile, OutFolder
from mscompat.records.observation import Returned, summarize
from mscompat.records.results import FORMAT, TargetInfo
from mscompat.report.progress import TerminalProgress
from mscompat.report.summary import target_lines
from mscompat.report.terminal import line
from mscompat.targets.identity import check_case, describe_interpreter, identify, no_mindspore
from mscompat.targets.install.releases import NO_PKG_RESOURCES, PKG_RESOURCES, violated_pins
from mscompat.targets.pool import StartedTarget, TargetPool, open_targets
from mscompat.targets.spec import Spec, TargetSpecs
from mscompat.targets.target import Target

app = Typer()


class Check(msgspec.Struct):
    name: str
    passed: bool
    cause: str = ""  # why it failed


class Remedy(msgspec.Struct):
    pin: str  # the requirement to install
    installed: str  # what the environment has instead
    why: str


class Diagnosis(msgspec.Struct):
    format: int
    target: TargetInfo
    checks: list[Check] = []
    devices: dict[str, bool] = {}  # for each device, whether it is present
    device_errors: dict[str, str] = {}  # for each absent device, MindSpore's own reason
    remedies: list[Remedy] = []  # the pins that the environment lacks, if a check failed
    exit_code: int = 0


@app.command()
@with_options
def doctor(
    target: TargetName, options: TargetOptions, json_file: JsonFile = None, out: OutFolder = None
) -> None:
    """Check that a target's environment works, and name the pin that it lacks.

    A failed check counts as a difference.
    """
    destinations, settings = Destinations(json_file, out), options.settings()
    (spec,) = options.specs([target], settings)
    if not spec.is_real:
        raise UsageError(f"{spec.name} has no environment to examine; name a release, a wheel or a Python")
    with TerminalProgress() as progress:
        diagnosis = diagnose(spec, settings, progress.say)
    destinations.deliver(diagnosis, _lines(diagnosis), diagnosis.exit_code)


def diagnose(spec: Spec, settings: Settings, say: Callable[[str], None]) -> Diagnosis:
    # Nothing is imported ahead, so each check is the first thing that its process does.
    with open_targets(TargetSpecs([spec], settings), say, servers=0) as pool:
        (target,) = pool.start()
        diagnosis = Diagnosis(FORMAT, target.endpoint.info)
        if target.toolkit and spec.device in (None, "Ascend"):
            diagnosis.checks.append(Check("CANN", not target.misfit, target.misfit))
            diagnosis.target.notes = [each for each in diagnosis.target.notes if each != target.misfit]
        try:
            if not diagnosis.target.error:
                _examine(target, pool, diagnosis)
        except SetupError as error:
            diagnosis.target.error = str(error)
    info = diagnosis.target
    if info.error:
        diagnosis.exit_code = EXIT_INCOMPLETE
    elif not all(check.passed for check in diagnosis.checks):
        diagnosis.exit_code = EXIT_DIFFERENT
        violated = violated_pins(Version(info.release), info.dependencies) if info.release else []
        diagnosis.remedies = [Remedy(pin.requirement, installed, pin.why) for pin, installed in violated]
    if any(NO_PKG_RESOURCES in check.cause for check in diagnosis.checks):
        installed = f"setuptools {info.dependencies.get('setuptools', 'is not installed')}"
        diagnosis.remedies.append(Remedy(PKG_RESOURCES.requirement, installed, PKG_RESOURCES.why))
    return diagnosis


def _examine(target: StartedTarget, pool: TargetPool, diagnosis: Diagnosis) -> None:
    with pool.checking(target) as observer:
        imports = _check("imports", observer)
        if "No module named 'mindspore'" in imports.cause:
            raise no_mindspore(target.spec)
        diagnosis.checks.append(imports)
        if not imports.passed:
            describe_interpreter(observer)
            return
        identify(observer, target.spec, target.prefix)
        diagnosis.checks += [_check(name, observer) for name in ("operator", "pipeline", "training")]
        diagnosis.checks += _pkg_resources_check(target, observer)
    for device in DEVICES:
        answer = pool.connect(msgspec.structs.replace(target.endpoint, device=device)).observe(
            check_case("device")
        )
        diagnosis.devices[device] = answer == Returned(device)
        if not diagnosis.devices[device]:
            diagnosis.device_errors[device] = summarize(answer)
    if target.toolkit and target.spec.device is None:  # MindSpore would take the CPU, and not say so
        error = diagnosis.device_errors.get("Ascend", "")
        diagnosis.checks.append(Check("Ascend", not error, error))


def _pkg_resources_check(target: StartedTarget, observer: Target) -> list[Check]:
    """None unless the user's code or packages import it, and it is missing."""
    folders = [project_of(Path.cwd()), *target.spec.pythonpath]
    asked = check_case("lacks_pkg_resources", MSCOMPAT_FOLDERS=os.pathsep.join(map(str, folders)))
    match observer.observe(asked):
        case Returned(str(importer)) if importer:
            return [Check("packages", False, f"{NO_PKG_RESOURCES}, which {importer} imports")]
    return []


def _check(name: str, observer: Target) -> Check:
    observation = observer.observe(check_case(name), Conditions(imports_mindspore=name != "imports"))
    if observation == Returned(True):
        return Check(name, True)
    cause = "it gave a wrong result" if isinstance(observation, Returned) else summarize(observation)
    return Check(name, False, cause)


def _lines(diagnosis: Diagnosis) -> Iterator[Text]:
    yield from target_lines(diagnosis.target)
    for check in diagnosis.checks:
        state = ("ok", "green") if check.passed else ("FAILED", "bold red")
        yield line(f"  {check.name:<9} ", state, f"  {check.cause}".rstrip())
    if diagnosis.devices:
        devices = (f"{name} {'present' if found else 'absent'}" for name, found in diagnosis.devices.items())
        yield line(f"  devices   {', '.join(devices)}")
    for remedy in diagnosis.remedies:
        yield line(("Likely cause: ", "bold"), f"{remedy.installed}; {remedy.why}.")
        pin = shlex.quote(remedy.pin)
        yield line(
            ("Pin: ", "bold"), f"pip install {pin} in your own environment, or --with {pin} for a release"
        )
    if not diagnosis.exit_code:
        yield line(("This environment is sound.", "bold green"))
    elif not (diagnosis.remedies or diagnosis.target.error):
        yield line("No known pin explains this; the errors above are the lead.")
