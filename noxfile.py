"""`nox` lints, checks types and runs the tests. CONTRIBUTING.md describes the other sessions."""

import os
import shutil
from pathlib import Path

import nox
from nox.command import CommandFailed
from packaging.version import Version

nox.options.sessions = ["lint", "types", "tests"]
nox.options.default_venv_backend = "uv|virtualenv"
nox.options.error_on_missing_interpreters = True

os.environ["UV_COMPILE_BYTECODE"] = "1"  # as pip would

PROJECT = nox.project.load_toml("pyproject.toml")
LOCK = Path("requirements-dev.txt")
GOLDEN = Path(__file__).with_name("golden")
RELEASES = sorted((path.parent.name for path in GOLDEN.glob("*/cpu-pynative.json")), key=Version)
USUAL_TESTS = "not matrix and not generated"

# Each Debian package that the tests need, with the programs of which any one shows that it is there.
TEST_PROGRAMS = {
    "openssh-server": ["sshd"],
    "openssh-client": ["ssh"],
    "chromium": ["chromium", "chromium-browser", "google-chrome"],
    "firefox-esr": ["firefox-esr", "firefox"],
    "git": ["git"],
}
# Of the slow tests, one compiles tests/real/heap_guard.c, and one fetches the schema of SARIF.
MATRIX_PROGRAMS = {**TEST_PROGRAMS, "build-essential": ["cc"], "npm": ["npm"]}

# The session's name, its script under benchmarks/, and what it measures.
BENCHMARKS = [
    ("benchmark", "main_job.py", "the harness against fresh processes, a bare fork loop, and itself"),
    ("benchmark_api", "api_speed.py", "`mscompat api` against griffe"),
    ("benchmark_capture", "capture_cost.py", "what comparing a command costs, on real and on large runs"),
    ("benchmark_cost", "cost_alarms.py", "whether `compare` names planted slow layers, and no others"),
    ("benchmark_discover", "discover_speed.py", "the time and the reach of a whole `mscompat discover`"),
    ("benchmark_origins", "origin_cost.py", "the time that the search for origins takes"),
    ("benchmark_reduce", "reduce_cost.py", "the time that `mscompat reduce` takes on ResNet-50"),
    ("benchmark_report", "report_filters.py", "how fast the report page filters 10,000 differences"),
    ("benchmark_scan", "scan_speed.py", "`mscompat scan` against a bare `ast.parse`"),
    ("benchmark_speed", "speed_alarms.py", "whether `mscompat speed` flags planted slowdowns, and no others"),
    ("benchmark_trace", "trace_cost.py", "the time and memory that `mscompat trace` adds to a training run"),
    ("benchmark_verify", "verify_speed.py", "`mscompat verify` against plain hashlib"),
]


def tagged(*values: str) -> list[nox.param]:
    return [nox.param(value, id=value.lower(), tags=[value.lower()]) for value in values]


def install_locked(session: nox.Session, *requirements: str) -> None:
    session.install("--constraint", str(LOCK), *requirements)


def install(session: nox.Session, *groups: str) -> None:
    """Install mscompat from this checkout, with these dependency groups of pyproject.toml."""
    install_locked(session, "--editable", ".", *nox.project.dependency_groups(PROJECT, *groups))
    # Tests start mscompat hundreds of times, and where Python may not write bytecode each would compile it.
    session.run_install("python", "-m", "compileall", "-q", "compat")


def install_programs(session: nox.Session, programs: dict[str, list[str]]) -> None:
    """Install the Debian packages whose programs are missing, or stop and say what to install."""
    path = f"{os.environ['PATH']}:/usr/sbin"  # sshd is there, and only root has that on PATH
    missing = [
        package for package, names in programs.items() if not any(shutil.which(n, path=path) for n in names)
    ]
    if not missing:
        return
    advice = (
        f"The tests need these programs (Debian's package names): {', '.join(missing)}. Install them and "
        "run nox again, or run `nox -s fast`, which needs none of them"
    )
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    for needed in ("apt-get", *as_root):
        if not shutil.which(needed):
            session.error(f"There is no {needed} on this machine. {advice}")
    # sudo drops the environment, so `env` sets the variable after it.
    apt_get = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    try:
        session.run_install(*apt_get, "update", external=True)
        session.run_install(*apt_get, "install", "--no-install-recommends", *missing, external=True)
    except CommandFailed:
        session.error(f"apt-get failed. {advice}")


def run_tests(session: nox.Session, chosen: str, runner: tuple[str, ...] = ("pytest",)) -> None:
    """Run the tests two at a time, and then those that must run alone. Arguments for pytest replace both."""
    if session.posargs:
        session.run(*runner, "-m", chosen, *session.posargs)
    else:
        session.run(*runner, "-m", f"{chosen} and not alone", "-n2", "--dist=worksteal")
        session.run(*runner, "-m", f"{chosen} and alone")


def resolve_lock(session: nox.Session, output: Path, *options: str) -> None:
    """Pin all that pyproject.toml asks for. uv keeps each version in `output` that still fits."""
    session.run(
        *("uv", "pip", "compile", "pyproject.toml", "--quiet", "--universal", "--python-version", "3.11"),
        *(f"--group={name}" for name in PROJECT["dependency-groups"]),
        # The usual header is the command line, which would differ between a check and a renewal.
        *("--custom-compile-command", "nox -s lock", "--output-file", str(output), *options),
    )


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff on all code, and check that imports go one way and that the lock file is up to date."""
    install_locked(session, *nox.project.dependency_groups(PROJECT, "lint"))
    session.run("lint-imports", "--no-cache", env={"PYTHONPATH": "compat"})
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    resolved = Path(shutil.copy(LOCK, session.create_tmp()))
    resolve_lock(session, resolved)
    if resolved.read_text() != LOCK.read_text():
        session.error(f"{LOCK} does not fit pyproject.toml. Run `nox -s lock`")


@nox.session
def types(session: nox.Session) -> None:
    """Run mypy on the source."""
    install(session, "types")
    session.run("mypy")


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests, which install and use real MindSpore 2.7.0 and 2.10.0."""
    install_programs(session, TEST_PROGRAMS)
    install(session, "test")
    run_tests(session, USUAL_TESTS)


@nox.session
def fast(session: nox.Session) -> None:
    """Run the tests that need no MindSpore, sshd or browser, in under a minute."""
    install(session, "test")
    session.run("pytest", "tests/unit", "-m", "fast", "-n2", "--dist=worksteal", *session.posargs)


@nox.session
def matrix(session: nox.Session) -> None:
    """Run the tests that need every recorded release. One that cannot be installed fails, never skips."""
    install_programs(session, MATRIX_PROGRAMS)
    install(session, "test")
    run_tests(session, "matrix")


@nox.session
def generated(session: nox.Session) -> None:
    """Compare the reference with real releases on generated pipelines, training runs and operator calls."""
    install(session, "test")
    session.run("pytest", "-m", "generated", "-v", "-n2", *session.posargs)


@nox.session
def test_coverage(session: nox.Session) -> None:
    """Measure which lines of mscompat the tests run. `coverage` is another session, about MindSpore."""
    install_programs(session, TEST_PROGRAMS)
    install(session, "test", "test-coverage")
    session.run("coverage", "erase")
    try:
        run_tests(session, USUAL_TESTS, runner=("coverage", "run", "-m", "pytest"))
    finally:
        session.run("coverage", "combine", "--quiet")
        session.run("coverage", "html")
        session.run("coverage", "report")


@nox.session
def lock(session: nox.Session) -> None:
    """Make the lock file fit pyproject.toml. Arguments go to `uv pip compile`, such as `--upgrade`."""
    session.install("uv")  # not locked, so that a lock file that cannot be installed can be mended
    resolve_lock(session, LOCK, *session.posargs)


@nox.session
def change(session: nox.Session) -> None:
    """Write the first draft of a new known change: `nox -s change -- my-change-id`."""
    install(session)
    session.run("python", "tools/new_change.py", *session.posargs)


@nox.session(venv_backend="none")
def actionlint(session: nox.Session) -> None:
    """Check the GitHub Actions workflows. actionlint must be on PATH."""
    session.run("actionlint", *map(str, Path(".github/workflows").glob("*.yml")), external=True)


@nox.session
def nightly(session: nox.Session) -> None:
    """Check results and speed on every recorded release, and add to the history. Arguments are passed on."""
    install(session)
    session.run("mscompat", "nightly", *session.posargs)


@nox.session
@nox.parametrize("mode", tagged("pynative", "graph"))
@nox.parametrize("device", tagged("CPU", "GPU", "Ascend"))
@nox.parametrize("release", tagged(*RELEASES))
def devices(session: nox.Session, release: str, device: str, mode: str) -> None:
    """Check a device against its own goldens, or else the CPU's. An absent device fails, never skips."""
    install(session)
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
    install(session)
    session.run("mscompat", "coverage", RELEASES[-1], "--min", "95", "--markdown", "reports/coverage.md")


def add_benchmark(name: str, script: str, subject: str) -> None:
    def benchmark(session: nox.Session) -> None:
        # Not editable: the figures are of mscompat as users install it.
        install_locked(session, ".", *nox.project.dependency_groups(PROJECT, "benchmark"))
        session.run("python", f"benchmarks/{script}", *session.posargs)

    benchmark.__doc__ = f"Measure {subject}."
    nox.session(name=name)(benchmark)


for row in BENCHMARKS:
    add_benchmark(*row)
