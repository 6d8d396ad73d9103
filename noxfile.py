"""`nox` lints, checks types and runs the tests. The other sessions take longer."""

import os
from pathlib import Path

import nox
from packaging.version import Version

nox.options.sessions = ["lint", "types", "tests"]
nox.options.default_venv_backend = "uv|virtualenv"
nox.options.error_on_missing_interpreters = True

os.environ["UV_COMPILE_BYTECODE"] = "1"  # as pip would

PROJECT = nox.project.load_toml("pyproject.toml")
GOLDEN = Path(__file__).with_name("golden")
RELEASES = sorted((path.parent.name for path in GOLDEN.glob("*/cpu-pynative.json")), key=Version)


def tagged(*values: str) -> list[nox.param]:
    return [nox.param(value, id=value.lower(), tags=[value.lower()]) for value in values]


def install(session: nox.Session, group: str) -> None:
    session.install("--editable", ".", *nox.project.dependency_groups(PROJECT, group))
    # Tests start mscompat hundreds of times, and where Python may not write bytecode each would compile it.
    session.run_install("python", "-m", "compileall", "-q", "compat")


def run_tests(session: nox.Session, chosen: str) -> None:
    """Two at a time, and then those that must run alone. With arguments, once and as they say."""
    install(session, "test")
    if session.posargs:
        session.run("pytest", "-m", chosen, *session.posargs)
    else:
        session.run("pytest", "-m", f"{chosen} and not alone", "-n2", "--dist=worksteal")
        session.run("pytest", "-m", f"{chosen} and alone")


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff on all code, and check that imports go one way."""
    session.install(*nox.project.dependency_groups(PROJECT, "lint"))
    session.run("lint-imports", "--no-cache", env={"PYTHONPATH": "compat"})
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")


@nox.session
def types(session: nox.Session) -> None:
    """Run mypy on the source."""
    install(session, "types")
    session.run("mypy")


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests, which install and use real MindSpore 2.7.0 and 2.10.0."""
    run_tests(session, "not matrix and not generated")


@nox.session
def matrix(session: nox.Session) -> None:
    """Run the tests that need every recorded release. One that cannot be installed fails, never skips."""
    run_tests(session, "matrix")


@nox.session
def generated(session: nox.Session) -> None:
    """Compare 1,000 generated pipelines and training runs between the reference and real 2.10.0."""
    install(session, "test")
    session.run("pytest", "-m", "generated", "-v", *session.posargs)


@nox.session(venv_backend="none")
def actionlint(session: nox.Session) -> None:
    """Check the GitHub Actions workflows. actionlint must be on PATH."""
    session.run("actionlint", *map(str, Path(".github/workflows").glob("*.yml")), external=True)


@nox.session
def nightly(session: nox.Session) -> None:
    """Check results and speed on every recorded release, and add to the history. Arguments are passed on."""
    session.install("--editable", ".")
    session.run("mscompat", "nightly", *session.posargs)


@nox.session
@nox.parametrize("mode", tagged("pynative", "graph"))
@nox.parametrize("device", tagged("CPU", "GPU", "Ascend"))
@nox.parametrize("release", tagged(*RELEASES))
def devices(session: nox.Session, release: str, device: str, mode: str) -> None:
    """Check a device against its own goldens, or else the CPU's. An absent device fails, never skips."""
    session.install("--editable", ".")
    has_own = (GOLDEN / release / f"{device.lower()}-{mode}.json").exists()
    session.run(
        *("mscompat", "check", release, "--device", device, "--mode", mode),
        *("--against", device if has_own else "CPU"),
        *("--suite", "devices" if mode == "graph" else "all"),
        *("--out", f"reports/runs/{release}-{device.lower()}-{mode}"),
        *session.posargs,
    )


@nox.session
def coverage(session: nox.Session) -> None:
    """Write reports/coverage.md, and fail if the suites reach less than 95% of the public surface."""
    session.install("--editable", ".")
    session.run("mscompat", "coverage", RELEASES[-1], "--min", "95", "--markdown", "reports/coverage.md")


@nox.session
def benchmark_speed(session: nox.Session) -> None:
    """Measure whether `mscompat speed` flags planted slowdowns, and nothing else."""
    session.install(".", *nox.project.dependency_groups(PROJECT, "test"))
    session.run("python", "benchmarks/speed_alarms.py", *session.posargs)


@nox.session
def benchmark(session: nox.Session) -> None:
    """Measure the harness against fresh processes, a bare fork loop, and itself."""
    session.install(".", *nox.project.dependency_groups(PROJECT, "test"))
    session.run("python", "benchmarks/main_job.py", *session.posargs)


@nox.session
def benchmark_verify(session: nox.Session) -> None:
    """Measure `mscompat verify` against plain hashlib."""
    session.install(".", *nox.project.dependency_groups(PROJECT, "test"))
    session.run("python", "benchmarks/verify_speed.py", *session.posargs)


@nox.session
def benchmark_api(session: nox.Session) -> None:
    """Measure `mscompat api` against griffe."""
    session.install(".", "griffe", *nox.project.dependency_groups(PROJECT, "test"))
    session.run("python", "benchmarks/api_speed.py", *session.posargs)


@nox.session
def benchmark_scan(session: nox.Session) -> None:
    """Measure `mscompat scan` against a bare `ast.parse`."""
    session.install(".", *nox.project.dependency_groups(PROJECT, "test"))
    session.run("python", "benchmarks/scan_speed.py", *session.posargs)


@nox.session
def benchmark_trace(session: nox.Session) -> None:
    """Measure what `mscompat trace` adds to a training run, in time and in memory."""
    session.install(".", *nox.project.dependency_groups(PROJECT, "test"))
    session.run("python", "benchmarks/trace_cost.py", *session.posargs)


@nox.session
def benchmark_capture(session: nox.Session) -> None:
    """Measure what comparing a command costs, on mindcv and mindyolo and on large results."""
    session.install(".", *nox.project.dependency_groups(PROJECT, "test"))
    session.run("python", "benchmarks/capture_cost.py", *session.posargs)
