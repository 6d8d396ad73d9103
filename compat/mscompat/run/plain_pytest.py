"""Plan a run from pytest's own command line, or take up the plan that an xdist controller sent."""

import sys
from typing import Any

import msgspec
import pytest

from mscompat.cases.discovery import choose_sources, discover
from mscompat.errors import MscompatError
from mscompat.report.summary import target_lines
from mscompat.run.plan import Plan, Selection, comparison_plan
from mscompat.run.session import CaseSession
from mscompat.run.worker import share_of_cores
from mscompat.settings import load_settings, override
from mscompat.targets.fleet import Fleet
from mscompat.targets.spec import parse_target


class _Evidence:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for target in self._plan.targets:
            for text in target_lines(target):
                terminalreporter.write_line(f"mscompat target {text.plain}")


def join_as_worker(config: pytest.Config, worker_input: dict[str, Any]) -> None:
    plan = msgspec.json.decode(worker_input["mscompat_plan"], type=Plan)
    index = int(worker_input["workerid"].removeprefix("gw"))
    cores = share_of_cores(index, worker_input["workercount"]) if plan.scratch else []
    config.pluginmanager.register(CaseSession(plan, cores=cores))


def take_over(config: pytest.Config) -> None:
    options = config.option
    paths = config.args if config.args_source == pytest.Config.ArgsSource.ARGS else []
    try:
        settings = override(load_settings(options.mscompat_config), golden=options.mscompat_golden)
        specs = [parse_target(name, settings) for name in options.mscompat]
        sources = choose_sources(paths, options.mscompat_scripts or [], settings)
        selection = Selection(sources, discover(sources), is_whole=True)
        fleet = Fleet(settings, lambda message: print(f"mscompat: {message}", file=sys.stderr))
        config.add_cleanup(fleet.close)
        is_listing = options.collectonly
        plan = (
            Plan(selection.cases, settings)
            if is_listing
            else comparison_plan(specs, selection, settings, fleet)
        )
    except MscompatError as error:
        raise pytest.UsageError(f"mscompat: {error}") from None
    config.pluginmanager.register(CaseSession(plan, stop_targets=fleet.close))
    config.pluginmanager.register(_Evidence(plan))
