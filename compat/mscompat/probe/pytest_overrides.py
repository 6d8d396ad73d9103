"""A pytest plugin that sets aside those of a project's options which would run a test otherwise, or not."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

import pytest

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


class Overrides:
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
