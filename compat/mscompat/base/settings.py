"""`[tool.mscompat]`: its keys, and reading them from a file."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from string import Template
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from mscompat.base.errors import UsageError, did_you_mean

DEVICES = ("CPU", "GPU", "Ascend")
MODES = ("pynative", "graph")
FLOAT_TYPES = ("float16", "bfloat16", "float32", "float64")
MAX_SETTINGS_BYTES = 10 << 20

Seconds = Annotated[float, Meta(gt=0, le=1e7)]
Tolerance = Annotated[float, Meta(ge=0, le=1e12)]
Repeats = Annotated[int, Meta(ge=1, le=10_000)]
Variables = dict[Annotated[str, Meta(pattern=r"^[^=\x00]+$")], Annotated[str, Meta(pattern=r"^[^\x00]*$")]]


def _means(description: str) -> Meta:
    """The meaning of a key, for its schema and for the manual's page of settings."""
    return Meta(description=description)


def choose(word: str | None, choices: tuple[str, ...]) -> str | None:
    """`word` in the spelling of `choices`, whatever its letter case."""
    if word is None:
        return None
    for choice in choices:
        if choice.lower() == word.strip().lower():
            return choice
    raise ValueError(f"{word!r} is not one of {', '.join(choices)}")


def _by_choice(table: dict[str, Any], choices: tuple[str, ...]) -> dict[str, Any]:
    chosen = {str(choose(word, choices)): value for word, value in table.items()}
    if len(chosen) < len(table):
        raise ValueError(f"{', '.join(table)} name one thing twice")
    return chosen


class NamedTarget(Struct, forbid_unknown_fields=True):
    """A target with a name of your own, as `[tool.mscompat.targets.NAME]`. Its keys outrank the run's."""

    target: Annotated[str, _means("A release, the path of a Python, or the path or URL of a wheel.")]
    pins: Annotated[list[str], _means("Requirements to install beside this target alone.")] = []
    requirements: Annotated[list[str], _means("Requirements files to install beside this target alone.")] = []
    pythonpath: Annotated[
        list[str], _means("Folders from which this target alone may import your code.")
    ] = []
    source: Annotated[
        str | list[str], _means("Shell scripts to source for this target, in place of the run's.")
    ] = []
    env: Annotated[Variables, _means("Environment variables for this target.")] = {}
    device: Annotated[str | None, _means("`CPU`, `GPU` or `Ascend`.")] = None
    mode: Annotated[str | None, _means("`pynative` or `graph`.")] = None

    def __post_init__(self) -> None:
        self.device, self.mode = choose(self.device, DEVICES), choose(self.mode, MODES)


class Acceptance(Struct, forbid_unknown_fields=True):
    """A difference that does not fail the run, as `[[tool.mscompat.accept]]`."""

    case: Annotated[str, _means("The id of the case.")]
    difference: Annotated[str, _means("The fingerprint that the summary prints.")]
    versions: Annotated[str, _means("The releases with the new behaviour, such as `>=2.8,<2.11`.")]
    reason: Annotated[str, _means("Why the difference is acceptable.")]

    def __post_init__(self) -> None:
        self.case, self.difference = self.case.strip(), self.difference.strip().lower()
        if not re.fullmatch(r"[0-9a-f]{8}:[0-9a-f]{8}", self.difference):
            raise ValueError("`difference` must be the fingerprint that the summary prints")
        try:
            is_range = bool(SpecifierSet(self.versions))
        except InvalidSpecifier:
            is_range = False
        if not is_range:
            raise ValueError("`versions` must be a range, such as '>=2.8,<2.11'")
        if not self.reason.strip():
            raise ValueError("`reason` must say why the difference is acceptable")


class Bounds(Struct, forbid_unknown_fields=True):
    """The tolerance for one device and dtype, as `[tool.mscompat.tolerances.DEVICE.DTYPE]`."""

    rtol: Annotated[Tolerance | None, _means("The relative tolerance.")] = None
    atol: Annotated[Tolerance | None, _means("The absolute tolerance.")] = None


def as_list(given: str | list[str]) -> list[str]:
    return [given] if isinstance(given, str) else given


def expanded(env: Mapping[str, str], known: Mapping[str, str]) -> dict[str, str]:
    """`env` with each `$NAME` taken from an earlier entry or from `known`. An unknown name stays as it is."""
    done: dict[str, str] = {}
    for name, value in env.items():
        done[name] = Template(value).safe_substitute({**known, **done})
    return done


def split_place(place: str) -> tuple[str, str | None]:
    """The device, and the mode if there is one, of a word such as "cpu-graph"."""
    device, _, mode = place.partition("-")
    return str(choose(device, DEVICES)), choose(mode or None, MODES)


class Settings(Struct, forbid_unknown_fields=True):
    cases: Annotated[
        list[str], _means("Files or folders of cases to run, in place of the bundled suites.")
    ] = []
    scripts: Annotated[list[str], _means("Scripts to run, or folders of them.")] = []
    pytest: Annotated[list[str], _means("pytest suites to run. `pytest --mscompat` ignores this.")] = []
    golden: Annotated[str | None, _means("The folder of goldens, if not `./golden`.")] = None
    against: Annotated[
        str | None, _means("Read this device's goldens, such as `CPU`, not the target's own.")
    ] = None
    portable: Annotated[
        bool,
        _means(
            "`record` refuses results that other machines would not repeat. `--this-machine` turns this off."
        ),
    ] = True
    link: Annotated[list[str], _means("Paths in the project to link into its copy, such as large data.")] = []
    extra_packages: Annotated[list[str], _means("Packages to install beside each release.")] = field(
        default=[], name="with"
    )
    requirements: Annotated[list[str], _means("Requirements files to install beside each release.")] = []
    pythonpath: Annotated[list[str], _means("Folders from which targets may import your code.")] = []
    source: Annotated[
        str | list[str], _means("Shell scripts to source for every target, such as CANN's `set_env.sh`.")
    ] = []
    env: Annotated[
        Variables, _means("Environment variables for every target. `$NAME` is expanded, and `$$` gives `$`.")
    ] = {}
    device: Annotated[str | None, _means("`CPU`, `GPU` or `Ascend`, if not MindSpore's default.")] = None
    mode: Annotated[str | None, _means("`pynative` or `graph`, if not MindSpore's default.")] = None
    timeout: Annotated[
        Seconds,
        _means("Seconds for each run of a case. A command has no limit unless this has another value."),
    ] = 120.0
    repeat: Annotated[Repeats, _means("The least number of runs of each case.")] = 1
    rtol: Annotated[
        Tolerance | None, _means("The relative tolerance for floats, if not that of their dtype.")
    ] = None
    atol: Annotated[
        Tolerance | None, _means("The absolute tolerance for floats, if not that of their dtype.")
    ] = None
    tolerances: Annotated[
        dict[str, dict[str, Bounds]], _means("Tolerances by device, and then by dtype.")
    ] = {}
    masks: Annotated[
        list[str], _means("Regular expressions for text that is not compared, stored or shown.")
    ] = []
    trials: Annotated[bool, _means("Rerun a difference to find its cause. `--no-trials` turns this off.")] = (
        True
    )
    origins: Annotated[
        bool, _means("Rerun a difference to find its layer and line. `--no-origins` turns this off.")
    ] = True
    cost: Annotated[
        bool, _means("`compare` reports a large rise in time or memory. `--no-cost` turns this off.")
    ] = True
    cost_ratio: Annotated[float, Meta(gt=1, le=1e6), _means("A rise is large from this ratio on.")] = 1.5
    cost_seconds: Annotated[Tolerance, _means("A rise in time of fewer seconds is never large.")] = 0.5
    cost_megabytes: Annotated[Tolerance, _means("A rise in memory of fewer MB is never large.")] = 128.0
    accept: Annotated[list[Acceptance], _means("Accepted differences.")] = []
    targets: Annotated[dict[str, NamedTarget], _means("Your own targets, by name.")] = {}

    def __post_init__(self) -> None:
        self.device, self.mode = choose(self.device, DEVICES), choose(self.mode, MODES)
        if self.against is not None:
            split_place(self.against)
        self.tolerances = _by_choice(
            {device: _by_choice(table, FLOAT_TYPES) for device, table in self.tolerances.items()}, DEVICES
        )
        for pattern in self.masks:
            try:
                matches_nothing = re.fullmatch(pattern, "")
            except re.error as error:
                raise ValueError(f"the mask {pattern!r} is not a regular expression: {error}") from None
            if matches_nothing:
                raise ValueError(f"the mask {pattern!r} matches the empty string")


_KEYS = {key for table in (Settings, NamedTarget, Acceptance) for key in table.__struct_encode_fields__}


def load_settings(config: Path | None) -> Settings:
    """Read `config`, or else the nearest pyproject.toml at or above the working directory."""
    nearby = (folder / "pyproject.toml" for folder in (Path.cwd(), *Path.cwd().parents))
    path = config or next(filter(Path.is_file, nearby), None)
    if path is None:
        return Settings()
    try:
        if path.stat().st_size > MAX_SETTINGS_BYTES:
            raise ValueError(f"settings may be {MAX_SETTINGS_BYTES >> 20} MiB at most")
        document = tomllib.loads(path.read_text("utf-8-sig"))
        settings = msgspec.convert(_our_table(document, is_ours=config is not None), Settings)
    except OSError as error:
        raise UsageError(f"cannot read the settings in {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply") from None
    except ValueError as error:
        raise UsageError(f"{path}: {explain_invalid(error, _KEYS)}") from None
    return _anchored(settings, path.absolute().parent)


def override(settings: Settings, **options: object) -> Settings:
    """The settings with the given command-line options in their place, checked in the same way."""
    given = {key: value for key, value in options.items() if value is not None}
    try:
        return msgspec.convert({**msgspec.to_builtins(settings), **given}, Settings)
    except ValueError as error:
        raise UsageError(explain_invalid(error, ()).replace("at `", "for `--")) from None


def explain_invalid(error: Exception, keys: Iterable[str]) -> str:
    """A validation error in the words of someone who writes settings, not JSON."""
    message = str(error).replace("`$.", "`").replace(" - at ", " at ")
    message = message.replace("Object contains unknown field", "unknown key")
    message = message.replace("Object missing required field", "missing key")
    unknown = re.search(r"unknown key `(.*?)`", message)
    return f"{message}.{did_you_mean(unknown[1], keys)}" if unknown else message


def _our_table(document: dict[str, Any], is_ours: bool) -> object:
    """[tool.mscompat], refusing near misses: settings that are silently ignored would be worse."""
    headings = {name: table for name, table in document.items() if isinstance(table, dict)}
    headings |= {f"{outer}.{name}": table for outer in headings for name, table in headings[outer].items()}
    for heading in headings.keys() - {"tool.mscompat"}:
        owner, _, name = heading.rpartition(".")
        if owner.lower() in ("", "tool", "tools") and get_close_matches(
            name.lower(), ["mscompat"], cutoff=0.85
        ):
            raise ValueError(f"[{heading}] should be spelt [tool.mscompat]")
    if is_ours and not headings.keys() & {"tool", "project"}:
        return document  # a file of our own needs no heading
    if is_ours and (astray := _KEYS & document.keys()):
        raise ValueError(f"`{min(astray)}` belongs under [tool.mscompat]")
    return headings.get("tool.mscompat", {})


def _anchored(settings: Settings, folder: Path) -> Settings:
    """Paths in a settings file are relative to that file."""

    def anchor(path: str) -> str:
        return str(folder / Path(path).expanduser())

    def anchor_if_path(word: str) -> str:
        is_path = word.startswith((".", "~")) or word.endswith(".whl") or "/" in word
        return anchor(word) if is_path and "://" not in word and " @ " not in word else word

    settings.cases = [anchor(path) for path in settings.cases]
    settings.scripts = [anchor(path) for path in settings.scripts]
    settings.pytest = [anchor(path) for path in settings.pytest]
    settings.link = [anchor(path) for path in settings.link]
    settings.requirements = [anchor(path) for path in settings.requirements]
    settings.pythonpath = [anchor(path) for path in settings.pythonpath]
    settings.source = [anchor(path) for path in as_list(settings.source)]
    settings.golden = settings.golden and anchor(settings.golden)
    settings.extra_packages = [anchor_if_path(word) for word in settings.extra_packages]
    for named in settings.targets.values():
        named.target = anchor_if_path(named.target.strip())
        named.pins = [anchor_if_path(word) for word in named.pins]
        named.requirements = [anchor(path) for path in named.requirements]
        named.pythonpath = [anchor(path) for path in named.pythonpath]
        named.source = [anchor(path) for path in as_list(named.source)]
    return settings
