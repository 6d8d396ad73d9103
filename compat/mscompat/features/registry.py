"""Every feature, in one row each. The command line, `--out`, `report`, `schemas` and `manual` read only this.

A row names its code as "module:name", relative to this package, and `load` imports that when it is first
needed. So a command waits for no other feature's imports, and `mscompat --help` imports no feature at all.
"""

from collections.abc import Sequence
from importlib.util import resolve_name as absolute_name
from pkgutil import resolve_name
from typing import Any, NamedTuple

import typer

# The headings of `mscompat --help`, in its order.
GROUPS = MAIN, REGRESSIONS, LOOK_UP, TOOLS, UPKEEP = (
    "Validate an upgrade",
    "Catch regressions",
    "See what changed in MindSpore",
    "Tools",
    "Maintain cases and documents",
)


class Subcommand(NamedTuple):
    name: str
    group: str
    summary: str  # its line in `mscompat --help`
    reads_results: bool = False  # so a file at `--out` may be its own input


class InReport(NamedTuple):
    """How `mscompat report` and `--out` take a result, which has a `format` and an `exit_code`.

    If its section relies on a rule that types cannot state, give it a `validate()` that raises ValueError.
    """

    key: str  # of its list, in the JSON of several results
    marks: set[str]  # JSON keys that tell it from all other results: none of them says what it is
    text: str  # result -> lines for the terminal
    section: str  # result -> Section
    panel: str = ""  # all results of this kind -> Panel or None
    merge: str = ""  # (path, result) pairs -> the whole results that they are parts of


class JsonFormat(NamedTuple):
    """What a command writes with `--json`."""

    name: str  # of its schema
    record: str  # its msgspec Struct
    in_report: InReport | None = None  # None if it is no verdict on an upgrade
    commands: Sequence[str] = ()  # that write it, if that is not just the command `name`

    @property
    def written_by(self) -> str:
        return " or ".join(f"`{command}`" for command in self.commands or [self.name])


class Feature(NamedTuple):
    app: str  # the typer.Typer that has its commands
    commands: Sequence[Subcommand]
    formats: Sequence[JsonFormat] = ()


# This order is that of the commands under one heading, and of the sections of a report.
FEATURES = (
    Feature(
        ".compare.command:app",
        [
            Subcommand("compare", MAIN, "Run your program on two releases, and show what differs."),
            Subcommand("check", REGRESSIONS, "Compare a target with the goldens of its release."),
            Subcommand("record", REGRESSIONS, "Store what a target does, as goldens."),
        ],
        [
            JsonFormat(
                "compare",
                "mscompat.records.results:Run",
                InReport(
                    "runs",
                    {"targets", "cases"},
                    ".compare.text:run_lines",
                    ".compare.section:run_section",
                    merge=".compare.shards:merge",
                ),
                ["compare", "check"],
            ),
            JsonFormat("record", "mscompat.records.results:Recording"),
        ],
    ),
    Feature(
        ".nightly.command:app",
        [Subcommand("nightly", REGRESSIONS, "Check and time each target, and say what is new.")],
        [
            JsonFormat(
                "nightly",
                ".nightly.result:Night",
                InReport(
                    "nights",
                    {"started", "history"},
                    ".nightly.text:night_lines",
                    ".nightly.section:night_section",
                    panel=".nightly.section:trends_panel",
                ),
            )
        ],
    ),
    Feature(
        ".trace.command:app",
        [Subcommand("trace", MAIN, "Find the step at which a training run first diverges.")],
        [
            JsonFormat(
                "trace",
                ".trace.result:Trace",
                InReport(
                    "traces", {"first_divergence"}, ".trace.text:trace_lines", ".trace.section:trace_section"
                ),
            )
        ],
    ),
    Feature(
        ".reduce.command:app",
        [Subcommand("reduce", MAIN, "Turn a difference into a short script and a bug report.")],
        [
            JsonFormat(
                "reduce",
                ".reduce.result:Reduction",
                InReport(
                    "reductions",
                    {"reproducer"},
                    ".reduce.text:reduction_lines",
                    ".reduce.section:reduction_section",
                ),
            )
        ],
    ),
    Feature(
        ".files.command:app",
        [Subcommand("files", MAIN, "Check that each release reads your checkpoints and data alike.")],
        [
            JsonFormat(
                "files",
                ".files.result:Survey",
                InReport(
                    "files", {"kinds", "files"}, ".files.text:survey_lines", ".files.section:files_section"
                ),
            )
        ],
    ),
    Feature(
        ".speed.command:app",
        [Subcommand("speed", REGRESSIONS, "Compare the speed and memory use of targets.")],
        [
            JsonFormat(
                "speed",
                ".speed.result:Speeds",
                InReport("speeds", {"pairs"}, ".speed.text:speed_lines", ".speed.section:speed_section"),
            )
        ],
    ),
    Feature(
        ".scan.command:app",
        [Subcommand("scan", MAIN, "Find the lines that an upgrade touches, without running them.")],
        [
            JsonFormat(
                "scan",
                ".scan.result:ScanResult",
                InReport(
                    "scans", {"from", "findings"}, ".scan.text:scan_lines", ".scan.section:scan_section"
                ),
            )
        ],
    ),
    Feature(
        ".api.command:app",
        [Subcommand("api", LOOK_UP, "Compare the names and signatures of two releases.")],
        [
            JsonFormat(
                "api",
                ".api.result:ApiDiff",
                InReport("apis", {"targets", "findings"}, ".api.text:diff_lines", ".api.section:api_section"),
            ),
            JsonFormat("api-record", ".api.result:ApiRecording", commands=["api --record"]),
        ],
    ),
    Feature(
        ".discover.command:app",
        [Subcommand("discover", LOOK_UP, "Try every operator on two releases, and list what changed.")],
        [
            JsonFormat(
                "discover",
                ".discover.result:Discovery",
                InReport(
                    "discoveries",
                    {"groups"},
                    ".discover.text:discovery_lines",
                    ".discover.section:discovery_section",
                ),
            )
        ],
    ),
    Feature(
        ".changes:app",
        [
            Subcommand("changes", LOOK_UP, "List the known changes between two releases."),
            Subcommand("explain", MAIN, "Say what a known change does, and what to do about it."),
        ],
        [JsonFormat("changes", ".changes:ChangeListing"), JsonFormat("explain", ".changes:Explanation")],
    ),
    Feature(
        ".combine:app",
        [
            Subcommand(
                "report", MAIN, "Give one decision, and one page, on stored results.", reads_results=True
            )
        ],
        [JsonFormat("report", ".combine:CombinedResults")],
    ),
    Feature(
        ".doctor:app",
        [Subcommand("doctor", TOOLS, "Check that a target's environment works.")],
        [JsonFormat("doctor", ".doctor:Diagnosis")],
    ),
    Feature(".envs:app", [Subcommand("envs", TOOLS, "List or remove the cached environments.")]),
    Feature(
        ".fetch:app",
        [Subcommand("fetch", TOOLS, "Download the files that cases declare.")],
        [JsonFormat("fetch", ".fetch:Filling")],
    ),
    Feature(".vendor:app", [Subcommand("vendor", TOOLS, "Copy the shims into your project.")]),
    Feature(
        ".verify:app",
        [Subcommand("verify", TOOLS, "Check MindRecord files against their hashes.")],
        [JsonFormat("verify", ".verify:Verification")],
    ),
    Feature(
        ".coverage:app",
        [Subcommand("coverage", UPKEEP, "Measure how much of MindSpore's API the cases reach.")],
        [JsonFormat("coverage", ".coverage:Coverage")],
    ),
    Feature(
        ".publish.command:app",
        [
            Subcommand("notes", UPKEEP, "Write release notes from the known changes."),
            Subcommand("schemas", UPKEEP, "Write the JSON schemas."),
            Subcommand("manual", UPKEEP, "Write the manual's reference pages."),
        ],
    ),
)

COMMANDS = {command.name: command for feature in FEATURES for command in feature.commands}
JSON_FORMATS = [each for feature in FEATURES for each in feature.formats]
REPORTABLE = {each.record: each.in_report for each in JSON_FORMATS if each.in_report}


def load(reference: str) -> Any:
    return resolve_name(absolute_name(reference, __package__))


def load_command(name: str) -> Any:
    """The command as click's object, whose class typer does not export."""
    feature = next(each for each in FEATURES if COMMANDS[name] in each.commands)
    # A command takes the style of its help from its parent, so no feature needs to ask for plain text.
    parent = typer.Typer(rich_markup_mode=None)
    parent.add_typer(load(feature.app))
    return typer.main.get_group(parent).commands[name]


def is_instance(result: object, record: str) -> bool:
    """Whether `result` has the type that `record` names. It imports nothing."""
    return f"{type(result).__module__}:{type(result).__name__}" == absolute_name(record, __package__)
