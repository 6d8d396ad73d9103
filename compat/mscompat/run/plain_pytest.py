"""Plan a run from pytest's own command line, or take up the plan that an xdist controller sent."""

import os
import sys
from typing import Any

import msgspec
import pytest

from mscompat.cases.discovery import choose_sources
from mscompat.cases.suites import choose_suite
from mscompat.errors import MscompatError
from mscompat.report.summary import target_lines
from mscompat.run.execution import select
from mscompat.run.plan import Plan, Planner
from mscompat.run.session import CaseSession
from mscompat.run.worker import share_of_cores
from mscompat.settings import load_settings, override
from mscompat.targets.fleet import Fleet
from mscompat.targets.spec import are_all_modelled, parse_target


class _Evidence:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for target in self._plan.targets:
            for text in target_lines(target):
                terminalreporter.write_line(f"mscompat target {text.plain}")


def join_as_worker(config: pytest.Config, worker_input: dict[str, Any]) -> None:
    def receive_plan() -> Plan:
        try:
            return msgspec.json.decode(worker_input["mscompat_plan"].receive(), type=Plan)
        except EOFError:  # the run ended before it began, and there is nobody left to report to
            os._exit(0)

    cores = share_of_cores(int(worker_input["workerid"].removeprefix("gw")), worker_input["workercount"])
    config.pluginmanager.register(CaseSession(receive_plan, cores=cores))


def take_over(config: pytest.Config) -> None:
    options = config.option
    paths = config.args if config.args_source == pytest.Config.ArgsSource.ARGS else []
    try:
        settings = override(load_settings(options.mscompat_config), golden=options.mscompat_golden)
        specs = [parse_target(name, settings) for name in options.mscompat]
        sources = choose_sources(paths, options.mscompat_scripts or [], settings)
        suite = choose_suite(None, sources, any(spec.kind == "reference" for spec in specs))
        selection = select(sources, None, [], are_all_modelled(specs), suite)
        fleet = Fleet(settings, lambda message: print(f"mscompat: {message}", file=sys.stderr))
        config.add_cleanup(fleet.close)
        if options.collectonly:
            plan = Plan(selection.cases, settings)
        else:
            plan = Planner(specs, selection, settings, fleet).plan()
    except MscompatError as error:
        raise pytest.UsageError(f"mscompat: {error}") from None
    config.pluginmanager.register(CaseSession(lambda: plan, stop_targets=fleet.close))
    config.pluginmanager.register(_Evidence(plan))
