"""What this machine has, how workers share its cores and accelerators, and how it can be varied."""

import hashlib
import os
import platform
import re
import socket
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from mscompat.base.files import BUNDLED_SUITES, PACKAGE
from mscompat.base.settings import DEVICES
from mscompat.records.results import HostInfo, TargetInfo

# The driver's device files, the variable by which its runtime hides the others, and the one by which a
# container is given its devices.
_DRIVERS = {
    "GPU": ("nvidia", "CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES"),
    "Ascend": ("davinci", "ASCEND_RT_VISIBLE_DEVICES", "ASCEND_VISIBLE_DEVICES"),
}
OLDER_INSTRUCTIONS, OTHER_CORES = "an older instruction set", "other CPU affinity"


def visible_devices(
    device: str | None, variables: Mapping[str, str] = os.environ, files: Path = Path("/dev")
) -> list[str]:
    """The ids that a run was given. Others on a shared host may be in use, so unasked it takes just one."""
    if device not in _DRIVERS:
        return []
    prefix, of_runtime, of_container = _DRIVERS[device]
    if of_runtime in variables:
        listed = (each.strip() for each in variables[of_runtime].split(","))
        ids = list(dict.fromkeys(each for each in listed if each and not each.startswith("-")))
    else:  # runtimes number from zero, whichever files a container was given
        present = [path for path in files.glob(f"{prefix}*") if re.fullmatch(rf"{prefix}\d+", path.name)]
        ids = [str(number) for number in range(len(present))]
    if (chosen := variables.get("DEVICE_ID", "").strip()).isdecimal():  # MindSpore counts among the visible
        return ids[int(chosen) : int(chosen) + 1]
    # CUDA's images set "all" themselves, so that is nobody's choice.
    is_given = of_runtime in variables or variables.get(of_container, "all") != "all"
    return ids if is_given else ids[:1]


def confinement(device: str | None, device_id: str | None) -> dict[str, str]:
    """Variables under which a new process sees this one device, as its device 0."""
    if device_id is None or device not in _DRIVERS:
        return {}
    return {_DRIVERS[device][1]: device_id, "DEVICE_ID": "0"}


def local_name() -> str:
    return socket.gethostname()


def describe(targets: list[TargetInfo]) -> HostInfo:
    """This machine, with the live targets as they were set up on it."""
    model = re.search(r"^model name\s*:\s*(.*)", _kernel_file("/proc/cpuinfo"), re.MULTILINE)
    return HostInfo(
        name=local_name(),
        hostname=local_name(),
        system=f"{platform.system()} {platform.release()} {platform.machine()}",
        processor=model[1] if model else "",
        cores=usable_cores(),
        python=platform.python_version(),
        devices=accelerators(),
        targets=targets,
    )


def accelerators() -> dict[str, list[str]]:
    return {device: device_ids for device in DEVICES if (device_ids := visible_devices(device))}


def device_ids_for(targets: Iterable[tuple[TargetInfo, Mapping[str, str]]]) -> dict[str, list[str]]:
    """The devices that each target on a real accelerator may use, under its own variables."""
    return {
        info.name: visible_devices(info.device, variables)
        for info, variables in targets
        if info.evidence == "measured" and not info.error and info.device != "CPU"
    }


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def identity() -> str:
    """The same under whichever name this machine is reached. A host name alone may be used twice."""
    return f"{local_name()} {_kernel_file('/proc/sys/kernel/random/boot_id')}"


def code_digest() -> str:
    """Names mscompat's code and bundled cases, wherever and however they are installed."""
    digest = hashlib.sha256()
    for folder in (PACKAGE, BUNDLED_SUITES):
        for name in sorted(path.relative_to(folder) for path in folder.rglob("*.py")):
            if name.parts[0] != "_bundled":
                digest.update(bytes(name) + b"\0" + (folder / name).read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def _kernel_file(path: str) -> str:
    with suppress(OSError), Path(path).open(errors="replace") as stream:
        return stream.read(4096)
    return ""


def older_instruction_set() -> dict[str, str]:
    """Variables that hold oneDNN, OpenCV, NumPy, OpenBLAS and libm to SSE4. All are read at start-up."""
    if platform.machine() != "x86_64":
        return {}
    return {
        "ONEDNN_MAX_CPU_ISA": "SSE41",
        "DNNL_MAX_CPU_ISA": "SSE41",
        "OPENCV_CPU_DISABLE": "AVX,FP16,AVX2,FMA3,AVX512-SKX",
        "NPY_DISABLE_CPU_FEATURES": "AVX F16C FMA3 AVX2 AVX512F AVX512CD AVX512_SKX X86_V3 X86_V4",
        "OPENBLAS_CORETYPE": "Nehalem",
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-AVX512F",
    }


def other_cores(usual: Sequence[int]) -> list[int]:
    """All cores for a job that usually has one, and otherwise one."""
    every = sorted(os.sched_getaffinity(0))
    return every if len(usual or every) == 1 else [(usual or every)[-1]]


def limits_here() -> list[str]:
    """What this machine cannot vary."""
    cannot = {
        OLDER_INSTRUCTIONS: not older_instruction_set(),
        OTHER_CORES: usable_cores() == 1,
    }
    return [f"this machine cannot try {condition}" for condition, lacks in cannot.items() if lacks]


class WorkerSlot(Struct):
    """One worker's place on a machine. Its replacement takes the same."""

    host: str | None
    index: int = 0
    neighbours: int = 1  # the workers on this machine, itself included
    device_ids: dict[str, str] = {}  # by target

    def cores(self) -> list[int]:
        """Its share, when asked on its own machine; none if there is no need to share, or too few.

        MindSpore's idle threads spin, so cases that run side by side on the same cores slow each other.
        """
        cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
        return cores[self.index :: self.neighbours] if 1 < self.neighbours <= len(cores) else []


@dataclass(frozen=True)
class HostDevices:
    """A worker that could be started."""

    host: str
    machine: str  # two hosts may be one machine
    device_ids: Mapping[str, Sequence[str]]  # for each target on an accelerator, those that it may use


def assign_slots(wanted: Sequence[HostDevices]) -> list[WorkerSlot | None]:
    """For each wanted worker a slot with a device of its own for each target, or None if none is left.

    An accelerator that works although no id was found takes one worker, which is not confined to it.
    """
    taken: set[tuple[str, str, str]] = set()
    placed: Counter[str] = Counter()
    slots: list[WorkerSlot | None] = []
    for worker in wanted:
        free = {
            target: [each for each in ids or [""] if (worker.machine, target, each) not in taken]
            for target, ids in worker.device_ids.items()
        }
        if not all(free.values()):
            slots.append(None)
            continue
        taken |= {(worker.machine, target, ids[0]) for target, ids in free.items()}
        named = {target: ids[0] for target, ids in free.items() if ids[0]}
        slots.append(WorkerSlot(worker.host, placed[worker.machine], device_ids=named))
        placed[worker.machine] += 1
    for worker, slot in zip(wanted, slots, strict=True):
        if slot:
            slot.neighbours = placed[worker.machine]
    return slots
