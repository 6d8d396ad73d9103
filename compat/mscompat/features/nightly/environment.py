"""Facts about a target and its machine that could explain why tonight differs from an earlier night."""

import hashlib
import os
import platform
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from pathlib import Path

from mscompat.records.results import HostInfo, TargetInfo
from mscompat.targets import machine
from mscompat.targets.spec import Spec

_LEADING = (
    "MindSpore",
    "MindSpore build",
    "CANN",
    "driver",
    "Python",
    "numpy",
)  # the likeliest causes, listed first


def of_target(spec: Spec, target: TargetInfo, goldens: TargetInfo) -> dict[str, str]:
    facts = {"mscompat": _own_build()}
    # Their values may be secrets, and the summary gets published.
    facts |= {f"${name}": _digest(os.fsencode(value)) for name, value in spec.env.items()}
    if goldens.location and os.path.isfile(goldens.location):
        facts["goldens"] = _digest(Path(goldens.location).read_bytes())
    if target.release and target.python:
        facts |= {"MindSpore": target.release, "Python": target.python, **target.dependencies}
        # Not the architecture, which is a part of the machine's "kernel".
        facts |= {name: fact for name, fact in target.system.items() if name != "architecture"}
    return facts


def of_host(host: HostInfo) -> dict[str, str]:
    """Empty for a host that was not reached."""
    if not host.hostname:
        return {}
    facts = {"host": host.hostname, "CPU": host.processor, "cores": str(host.cores), "kernel": host.system}
    return facts | {f"{device} devices": str(len(ids)) for device, ids in host.devices.items()}


def of_this_machine(target: TargetInfo) -> dict[str, str]:
    build = {"MindSpore build": _build(Path(target.location))} if target.location else {}
    return of_host(machine.describe([])) | {"CPU": processor()} | build


def differences(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    """One line for each fact that changed."""
    both_started = "MindSpore" in before and "MindSpore" in after
    names = before.keys() | after.keys()
    if not both_started:  # such a target lists no packages, which does not mean that they were removed
        names = {name for name in names if name.startswith("$")} | (before.keys() & after.keys())
    return [
        f"{name} {before.get(name, 'none')} -> {after.get(name, 'none')}"
        for name in sorted(names, key=lambda name: (name not in _LEADING, name))
        if before.get(name) != after.get(name)
    ]


@cache
def processor() -> str:
    rows = (row.partition(":") for row in Path("/proc/cpuinfo").read_text(errors="replace").splitlines())
    fields = {name.strip(): value.strip() for name, _, value in rows}
    # A virtual machine may give several generations one name. Arm has the last two fields alone.
    numbers = [
        fields[name] for name in ("cpu family", "model", "CPU implementer", "CPU part") if name in fields
    ]
    return f"{fields.get('model name', platform.machine())} ({'/'.join(numbers)})"


@cache
def _own_build() -> str:
    return f"{metadata.version('mscompat')}+{machine.code_digest()[:8]}"


def _build(package: Path) -> str:
    """A digest that tells two builds with one version number apart.

    It covers the Python code and the commit. Native libraries are too large to read, so their size counts.
    """
    digest = hashlib.sha256()
    for folder, folders, names in os.walk(package):
        folders[:] = sorted(set(folders) - {"__pycache__", "include"})
        for name in sorted(names):
            path = Path(folder, name)
            is_text = name.endswith((".py", ".commit_id"))
            if (is_text or ".so" in name) and path.is_file() and os.access(path, os.R_OK):
                digest.update(os.fsencode(name))
                digest.update(path.read_bytes() if is_text else b"%d" % path.stat().st_size)
    return digest.hexdigest()[:8]


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:8]
