"""The pytest plugins that list a user's tests inside a target, or run one of them and say how it went."""

from __future__ import annotations

import argparse
import logging
import os
import re
import sys
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest

from mscompat.probe.capture.sites import caller, raised_at
from mscompat.probe.capture.start import Capturing
from mscompat.probe.encode import PLUGIN_NAME, Handover
from mscompat.probe.modelling import disown_accident
from mscompat.protocol.events import describe_error, emit, printable
from mscompat.protocol.node_ids import ROOT, encloses, file_of, lineage

# Of xdist, cov and rerunfailures. They are dropped before pytest reads them, so these need not be installed.
_DROPPED_WITH_VALUE = (
    "-n --numprocesses --maxprocesses --dist --tx --max-worker-restart --reruns --reruns-delay --only-rerun "
    "--cov --cov-report --cov-config --cov-context --cov-fail-under --cov-precision"
)
_DROPPED_FLAGS = "--looponfail --cov-append --cov-branch --cov-reset --no-cov --no-cov-on-fail"
_OVERRIDES: dict[str, object] = {
    **dict.fromkeys(["lf", "stepwise", "stepwise_skip", "stepwise_reset", "usepdb", "trace"], False),
    **dict.fromkeys(["collectonly", "setuponly", "setupplan", "pyargs", "looponfail", "distload"], False),
    **dict.fromkeys(["basetemp", "xmlpath", "mscompat"]),
    "maxfail": 0,
    "numprocesses": 0,
    "continue_on_collection_errors": True,
    "tbstyle": "no",
}
Event = dict[str, Any]
_WRAPPERS = ("CollectError", "ConftestImportFailure", "PluginImportFailure")
_PHASES = {"setup": "set-up", "teardown": "tear-down"}


class Overrides:
    """Sets aside those of a project's pytest options that would run a test in another way, or not at all."""

    def __init__(self, argument: str) -> None:
        self._argument = argument

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config, args: list[str]) -> Iterator[None]:
        dropped = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        dropped.add_argument(*_DROPPED_WITH_VALUE.split(), nargs="?")
        dropped.add_argument(*_DROPPED_FLAGS.split(), action="store_true")
        args[:] = dropped.parse_known_args(args)[1]
        early_config.known_args_namespace.cov_source = []  # pytest-cov starts in this same hook
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Iterator[None]:
        options = vars(config.option)
        options.update({name: value for name, value in _OVERRIDES.items() if name in options})
        config.args = [self._argument]  # addopts can name paths too
        yield


class CollectionFilter:
    """Collects only what lies `within` some paths, less those `avoided`."""

    def __init__(self, within: Sequence[str], avoided: Sequence[str] = ()) -> None:
        self._within, self._avoided, self._root = within, avoided, os.getcwd()
        self.obstacles: dict[str, Event] = {}  # by node: why what it holds could not be collected
        self.fatal: Event = {}  # what ended the session early

    def id_of(self, node_id: str) -> str:
        """Without the path of this copy of the project, which a parameter can bring into an id."""
        for spelling in (self._root, self._root.encode("unicode_escape").decode()):
            node_id = node_id.replace(spelling, "<cases>")
        return printable(node_id) or ROOT

    @pytest.hookimpl(trylast=True)
    def pytest_make_parametrize_id(self, val: object) -> str | None:
        """Name a parameter that holds the copy's path, which has another length in each copy.

        From 9.2 pytest shortens long parameters, so the id could not be mended afterwards.
        """
        if isinstance(val, (str, bytes)) and self._root in os.fsdecode(val):
            return self.id_of(os.fsdecode(val).encode("unicode_escape").decode())
        return None

    def note_fatal(self, error: BaseException) -> None:
        self.fatal = self.fatal or event_for(error, "pytest's session")

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        path = printable(os.path.relpath(collection_path, self._root))
        is_wanted = any(encloses(path, each) or encloses(each, path) for each in self._within)
        if path in self._avoided or not (is_wanted or collection_path.name == "__init__.py"):
            return True
        return None

    def pytest_exception_interact(self, call: pytest.CallInfo[Any], report: object) -> None:
        if isinstance(report, pytest.CollectReport) and call.excinfo:
            self.obstacles[self.id_of(report.nodeid)] = event_for(call.excinfo.value, "collection")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.obstacles.setdefault(self.id_of(report.nodeid), event_of_report(report))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_parse(self) -> Generator[None, Any, None]:
        """pytest.main only prints the errors that come out of this hook, and of the next."""
        outcome = yield
        if outcome.excinfo:
            self.fatal = self.fatal or event_for(outcome.excinfo[1], "a conftest or plugin")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_main(self) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo:
            self.note_fatal(outcome.excinfo[1])

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.note_fatal(excinfo.value)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.note_fatal(excinfo.value)

    def result(self) -> Event:
        """For the job's report, once pytest has ended."""
        return self.fatal or {"value": None}


class Lister(CollectionFilter):
    """Writes a journal as it goes, which shows where it was if the process dies."""

    def __init__(self, journal: str, within: Sequence[str], avoided: Sequence[str]) -> None:
        super().__init__(within, avoided)
        self._journal = journal

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        emit(self._journal, entered=self.id_of(collector.nodeid))
        if not (yield).excinfo:
            emit(self._journal, left=True)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        emit(
            self._journal,
            tests=[self.id_of(item.nodeid) for item in session.items],
            failed=[node for node, event in self.obstacles.items() if "error" in event],
            skipped=[node for node, event in self.obstacles.items() if "error" not in event],
        )
        return True


def event_for(error: BaseException, during: str) -> Event:
    while type(error).__name__ in _WRAPPERS and error.__cause__:
        error = error.__cause__
    disown_accident(error)
    described = describe_error(error)
    if isinstance(error, pytest.skip.Exception):
        return {"refused": f"skipped: {described['message']}"}
    if isinstance(error, pytest.UsageError):
        complaint = re.sub(r"(?s)^usage: .*?: error: |\n +(inifile|rootdir): .*", "", described["message"])
        lacks_plugin = re.search("unrecognized|plugins|Unknown", complaint)
        hint = "; --with and -r install plugins" if lacks_plugin else ""
        return {"refused": f"pytest cannot run: {' '.join(complaint.split())}{hint}"}
    if isinstance(error, pytest.FixtureLookupError):
        described["message"] = f"fixture {error.argname!r} not found"
    elif isinstance(error, AssertionError):
        # pytest says more after this line where CI is set, and the difference would get another fingerprint.
        described["message"] = re.sub(r"(?ms)^(assert [^\n]*).*", r"\1", described["message"])
    return {"error": described, "during": during, "raised_at": raised_at(error)}


def event_of_report(report: pytest.CollectReport | pytest.TestReport) -> Event:
    """For a skip, or a failure that a plugin declared without an exception."""
    text = printable(report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext)
    if report.skipped and not hasattr(report, "wasxfail"):
        return {"refused": f"skipped: {text.removeprefix('Skipped: ')}"}
    return {"error": {"type": "Failed", "message": text[:2000]}}


class OneTest(CollectionFilter):
    def __init__(self, node_id: str, handover: Handover) -> None:
        super().__init__([file_of(node_id)])
        self.__name__ = PLUGIN_NAME  # pytest registers it under this
        self.handover = handover
        self._id, self._holds_tests = node_id, False
        self._reports: list[pytest.TestReport] = []

    @pytest.fixture
    def observe(self) -> Handover:
        return self.handover

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._holds_tests = any(encloses(self._id, self.id_of(item.nodeid)) for item in session.items)
        session.items[:] = [item for item in session.items if self.id_of(item.nodeid) == self._id][:1]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if call.excinfo:
            event = event_for(call.excinfo.value, _PHASES.get(call.when, ""))
            names_a_type = any(mark.kwargs.get("raises") for mark in item.iter_markers("xfail"))
            is_imperative = call.excinfo.errisinstance(pytest.xfail.Exception)
            event["declared"] = names_a_type and call.when == "call" and not is_imperative
            report.mscompat_event = event  # it survives when plugins copy a report, as for a subtest

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.append(report)

    def result(self) -> Event:
        handed = self.handover.result()
        events = list(filter(None, map(_event, self._reports)))
        failures = [event for event in events if "error" in event]
        if "refused" in handed:
            return handed
        if failures:
            # An expected error stands for the whole test only if there is nothing else to judge.
            return {
                **failures[0],
                "declared": failures[0].get("declared") and len(events) == 1 and not handed,
            }
        if events:
            return events[0]
        if {"call", "teardown"} <= {report.when for report in self._reports}:
            return handed or {"value": "passed"}
        obstacles = (self.obstacles[node] for node in lineage(self._id) if node in self.obstacles)
        return next(obstacles, self.fatal) or {"refused": self._why_absent()}

    def _why_absent(self) -> str:
        if self._reports:
            return "a plugin kept the test from running"
        if self._holds_tests:
            return "some target cannot collect it with the rest; `pytest --collect-only` there says why"
        return "pytest collects no test with this id"


class OwnMessages(logging.Handler):
    """What the user's code prints, logs and warns during a test, which pytest takes for itself."""

    def __init__(self, capturing: Capturing) -> None:
        super().__init__()
        self._messages, self._sites = capturing.messages, capturing.sites

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self) -> None:
        self.pytest_runtest_call()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self) -> None:
        logging.getLogger().addHandler(self)
        for stream in (sys.stdout, sys.stderr):
            self._messages.copy_own(stream)

    def pytest_warning_recorded(self, warning_message: Any, when: str) -> None:
        if when == "runtest" and self._sites.shown(warning_message.filename):
            self._messages.say(f"{warning_message.category.__name__}: {warning_message.message}\n")

    def emit(self, record: logging.LogRecord) -> None:
        if (logger := caller()) and self._sites.is_own(logger):
            self._messages.say(f"{record.levelname}: {record.getMessage()}\n")


def _event(report: pytest.TestReport) -> Event | None:
    """What a phase of the test, or a subtest, did other than pass."""
    raised: Event = getattr(report, "mscompat_event", {})
    is_xfail = hasattr(report, "wasxfail")
    if report.skipped and not is_xfail:
        return event_of_report(report)
    if is_xfail and report.wasxfail.startswith("[NOTRUN]"):
        return {"refused": "skipped: marked xfail(run=False)"}
    # To pytest these two are failures, but the test ran to its end.
    if raised.get("error") == {"type": "Failed", "message": "Unexpected success"}:
        return None
    if raised:
        return {**raised, "declared": raised["declared"] and is_xfail}
    if report.passed or report.longreprtext.startswith("[XPASS(strict)]"):
        return None
    return event_of_report(report)
