"""The options that commands share, and the request that they add up to.

Here and in each command.py, heavy modules are imported inside functions, so that `--help` is quick.
"""

import inspect
import os
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option
from typer.core import TyperCommand

from mscompat.base.errors import USE_LINUX, UsageError, did_you_mean
from mscompat.features.stamping import note_settings

if TYPE_CHECKING:
    from mscompat.base.settings import Settings
    from mscompat.cases.model import Case
    from mscompat.run.hosts.connection import Address
    from mscompat.run.jobs import RunRequest
    from mscompat.targets.spec import Spec

MAX_WORKERS = 256
TARGET_HELP = (
    "A release, golden@RELEASE, reference@RELEASE, current, the path of a Python or a wheel, "
    "a wheel's URL, or a name from the settings."
)
_LONGEST_KEY_FILE = 256
_COMMAND = "mscompat.command"

Words = list[str] | None
TargetName = Annotated[str, Argument(help=TARGET_HELP)]
ConfigFile = Annotated[Path | None, Option(metavar="FILE", help="Settings, if not in pyproject.toml.")]
CasePaths = Annotated[Words, Option(metavar="PATH", help="A file or folder of @case functions.")]
SuiteName = Annotated[
    str | None, Option(metavar="NAME", help="Of the bundled cases: quick, devices or all (the default).")
]
Keyword = Annotated[str | None, Option("-k", metavar="EXPR", help="Select by id, as pytest does.")]
CaseIds = Annotated[Words, Option(metavar="ID", help="Select the case with exactly this id.")]
Workers = Annotated[
    str, Option("-n", metavar="N", help="Cases to run at once; auto is one per core, up to 8.")
]
NoOrigins = Annotated[
    bool, Option("--no-origins", help="Do not rerun a difference to find its layer and line.")
]
ProjectFolder = Annotated[
    Path | None,
    Option(metavar="DIR", help="The folder to copy for a command, if not the nearest with pyproject.toml."),
]


BaseRevision = Annotated[
    str | None,
    Option("--base", metavar="REV", help="Run the first target on the project as of this git revision."),
]


class TakesCommand(TyperCommand):
    """Keeps what follows `--` for the user's command. typer would add those words to the targets."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta[_COMMAND] = args[end + 1 :]
        if end == len(args) - 1:
            raise UsageError("name a command after `--`, as in `-- train.py --epochs 2`")
        return super().parse_args(ctx, args[:end])


def command_words(context: Context) -> list[str]:
    return list(context.meta[_COMMAND])


@dataclass(kw_only=True)
class TargetOptions:
    extra: Annotated[Words, Option("--with", metavar="REQ", help="Install this beside each release.")] = None
    requirements: Annotated[
        Words, Option("-r", "--requirements", metavar="FILE", help="Install these beside each release.")
    ] = None
    pythonpath: Annotated[Words, Option(metavar="DIR", help="Let targets import your code from here.")] = None
    device: Annotated[str | None, Option(metavar="D", help="CPU, GPU or Ascend.")] = None
    mode: Annotated[str | None, Option(metavar="M", help="pynative or graph.")] = None
    config: ConfigFile = None

    def settings(self) -> "Settings":
        from mscompat.base.settings import load_settings, override

        note_settings(stored := load_settings(self.config))
        lists = {
            "with": stored.extra_packages + (self.extra or []),
            "requirements": stored.requirements + (self.requirements or []),
            "pythonpath": stored.pythonpath + (self.pythonpath or []),
        }
        return override(stored, device=self.device, mode=self.mode, **lists)

    def specs(self, names: list[str], settings: "Settings", base: str | None = None) -> list["Spec"]:
        from mscompat.targets.revisions import resolve
        from mscompat.targets.spec import parse_target

        first = (
            self._spec(names[0], settings)
            if base is None
            else parse_target(names[0], settings, resolve(base))
        )
        specs = [first, *(self._spec(name, settings) for name in names[1:])]
        if (self.extra or self.requirements) and not any(spec.is_installed_by_us for spec in specs):
            raise UsageError(
                "--with and -r need a release, a wheel or the reference; your environments are never modified"
            )
        return specs

    def rerun_flags(self) -> list[str]:
        """What a command that runs this again must repeat."""
        given = {"--with": self.extra, "-r": self.requirements, "--pythonpath": self.pythonpath}
        return as_typed({**given, "--device": self.device, "--mode": self.mode, "--config": self.config})

    def _spec(self, name: str, settings: "Settings") -> "Spec":
        from mscompat.targets.spec import parse_target

        return parse_target(name, settings)


@dataclass(kw_only=True)
class RunOptions(TargetOptions):
    cases: CasePaths = None
    scripts: Annotated[Words, Option(metavar="PATH", help="A script, or a folder of them.")] = None
    pytest: Annotated[
        Words,
        Option(
            metavar="PATH",
            help="A file or folder of pytest tests. A test can take the `observe` fixture, "
            "and call observe(name, value) to have a value compared.",
        ),
    ] = None
    project: ProjectFolder = None
    suite: SuiteName = None
    keyword: Keyword = None
    only: CaseIds = None
    workers: Workers = "auto"
    timeout: Annotated[float | None, Option(metavar="S", help="Seconds for each run of a case.")] = None
    repeat: Annotated[int | None, Option(metavar="N", help="Run every case at least N times.")] = None
    golden: Annotated[str | None, Option(metavar="DIR", help="The folder of goldens.")] = None
    against: Annotated[
        str | None, Option(metavar="D", help="Read this device's goldens, such as CPU or cpu-pynative.")
    ] = None
    no_trials: Annotated[bool, Option("--no-trials", help="Do not rerun a difference to find its cause.")] = (
        False
    )
    no_origins: NoOrigins = False
    no_cost: Annotated[bool, Option("--no-cost", help="Do not compare time and memory.")] = False
    tx: Annotated[
        Words, Option(metavar="SPEC", help="Run the cases on this host, as in ssh=HOST or 4*ssh=HOST.")
    ] = None
    shard: Annotated[str | None, Option(metavar="I/N", help="Run one part; `report` merges them.")] = None

    def request(self, names: list[str], words: Sequence[str] = (), base: str | None = None) -> "RunRequest":
        """`words` are the command that follows `--`."""
        from mscompat.base.settings import override
        from mscompat.cases.discovery import choose_sources, choose_suite
        from mscompat.run.jobs import RunRequest
        from mscompat.run.search import CaseSearch
        from mscompat.run.shards import Shard
        from mscompat.targets.spec import are_all_modelled

        workers = worker_count(self.workers)
        hosts, shard = self._hosts(workers), None if self.shard is None else Shard.parse(self.shard)
        settings = override(
            self.settings(),
            timeout=self.timeout,
            repeat=self.repeat,
            golden=self.golden,
            against=self.against,
        )
        settings.trials &= not self.no_trials
        settings.origins &= not self.no_origins
        settings.cost &= not self.no_cost
        if hosts and base is not None:
            raise UsageError("--base runs on this machine, not with --tx; run mscompat on that host")
        specs = self.specs(names, settings, base)
        command = self._command(words, settings) if words else None
        sources = choose_sources(self.cases or [], self.scripts or [], settings, self.pytest or [], command)
        suite = choose_suite(self.suite, sources, any(spec.kind == "reference" for spec in specs))
        search = CaseSearch(sources, self.keyword, self.only or [], are_all_modelled(specs), suite)
        if hosts and search.pytest_suites:
            raise UsageError("pytest suites run on this machine, not with --tx; --shard splits them")
        if hosts and command:
            raise UsageError("a command runs on this machine, not with --tx; run mscompat on that host")
        if hosts and any(spec.pythonpath for spec in specs):
            raise UsageError("pythonpath is not sent to the hosts of --tx; give your code to --with")
        return RunRequest(
            specs, search, settings, workers, self.rerun_flags(), words, hosts=hosts, shard=shard
        )

    def _command(self, words: Sequence[str], settings: "Settings") -> "Case":
        from mscompat.base.redaction import Redactor
        from mscompat.base.settings import Settings
        from mscompat.cases.command import parse_command
        from mscompat.cases.model import Options

        case = parse_command(words, self.project).case(Redactor(settings).text)
        # The default limit is for small cases. A command may run for as long as it shows progress.
        if self.timeout or settings.timeout != Settings().timeout:
            case.options = Options(timeout=settings.timeout)
        return case

    def _hosts(self, workers: int | None) -> list["Address"]:
        if not self.tx:
            return []
        if sys.platform == "win32":
            raise UsageError(f"--tx does not work on Windows. {USE_LINUX}")
        from mscompat.run.hosts.connection import parse_addresses

        return parse_addresses(self.tx, workers or 1, MAX_WORKERS)

    def _spec(self, name: str, settings: "Settings") -> "Spec":
        """With `--tx`, the path of a Python is for each host to look up."""
        from msgspec import structs

        from mscompat.base.settings import NamedTarget, override
        from mscompat.targets.spec import parse_target

        name = name.strip()
        named = settings.targets.get(name) or NamedTarget(name)
        if not (self.tx and os.path.isabs(named.target)) or named.target.lower().endswith(".whl"):
            return parse_target(name, settings)
        # The path need not exist on this machine, so parse `current` in its place.
        stand_in = override(settings)
        stand_in.targets[name] = structs.replace(named, target="current")
        return replace(parse_target(name, stand_in), path=Path(named.target))

    def rerun_flags(self) -> list[str]:
        lists = {"--cases": self.cases, "--scripts": self.scripts, "--pytest": self.pytest, "--tx": self.tx}
        values = {
            f"--{name}": getattr(self, name) for name in ("timeout", "repeat", "golden", "against", "project")
        }
        return [
            *as_typed(lists),
            *super().rerun_flags(),
            *as_typed({"--no-trials": self.no_trials, "--no-origins": self.no_origins}),
            *as_typed({"--no-cost": self.no_cost, **values}),
        ]


def worker_count(typed: str) -> int | None:
    """None for `auto`."""
    if typed != "auto" and not (typed.isdecimal() and int(typed) <= MAX_WORKERS):
        raise UsageError(f"-n takes auto or a number up to {MAX_WORKERS}, not {typed!r}")
    return None if typed == "auto" else int(typed)


def as_typed(options: Mapping[str, object]) -> list[str]:
    """The words that give these values. A list repeats its flag, and True is the flag alone."""
    words = []
    for flag, given in options.items():
        if isinstance(given, bool):
            words += [flag] if given else []
        elif given is not None:
            for value in given if isinstance(given, list) else [given]:
                words += [flag, str(value)]
    return words


def chosen_words(typed: Sequence[str], choices: Collection[str], usage: str) -> list[str]:
    """The `choices` that were typed, in their own order. A flag may be repeated, or join words by commas."""
    words = [word.strip().lower() for each in typed for word in each.split(",")]
    for word in words:
        if word not in choices:
            raise UsageError(f"{usage}; not {word!r}.{did_you_mean(word, choices)}")
    return [each for each in choices if each in words]


def read_key(path: Path, *, text_only: bool = False) -> bytes:
    """The key in a `--key-file`: one line of text, or the raw bytes that a checkpoint's key may be.

    `text_only` is for MindRecord, whose keys are text and are measured in characters.
    """
    from mscompat.msfiles.encryption import KEY_LENGTHS

    try:
        with path.expanduser().open("rb") as stream:
            content = stream.read(_LONGEST_KEY_FILE)
    except OSError as error:  # the name is not shown, as it may be the key itself, given by mistake
        raise UsageError(f"cannot read the file given to --key-file: {error.strerror}") from None
    with suppress(UnicodeDecodeError):
        text = content.decode("utf-8-sig")
        for key in (text.strip("\r\n"), text.strip()):  # a key may itself start or end with a space
            if len(key) in KEY_LENGTHS or (not text_only and len(key.encode()) in KEY_LENGTHS):
                return key.encode()
    if not text_only and len(content) in KEY_LENGTHS:
        return content
    raw = "" if text_only else ", or as many bytes"
    raise UsageError(f"the key file {path} must hold just the key: 16, 24 or 32 characters of UTF-8{raw}")


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of a command's `options` parameter as parameters of the command itself."""
    signature = inspect.signature(command)
    group = signature.parameters["options"].annotation
    own = [parameter for parameter in signature.parameters.values() if parameter.name != "options"]

    @wraps(command)
    def flattened(**given: Any) -> None:
        options = group(**{field.name: given.pop(field.name) for field in fields(group)})
        command(options=options, **given)

    parameters = [*own, *inspect.signature(group).parameters.values()]
    vars(flattened)["__signature__"] = signature.replace(parameters=parameters)
    flattened.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flattened
