"""The conditions of a rerun. Among them are other machines, as far as this one can imitate them."""

import os
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Conditions:
    """How a rerun differs from a plain run. None of it should change what a program means."""

    seed: int | None = None  # for every generator that the program does not seed itself
    clock_rate: float = 0.0  # unless 0, the clock is wrong and this much faster, and the hash seed differs
    nudge: float = 0.0
    nudge_seed: int = 0
    nudge_from: int = 1  # the first step of training that it moves
    older_instructions: bool = False
    other_cores: bool = False
    weights: Literal["keep", "take"] | None = None  # after each step

    def as_orders(self) -> dict[str, Any]:
        """Those that the capture carries out."""
        return {
            name: getattr(self, name) for name in ("seed", "clock_rate", "nudge", "nudge_seed", "nudge_from")
        }


OLDER_INSTRUCTIONS, OTHER_CORES = "an older instruction set", "other CPU affinity"
OTHER_MACHINES = {
    OLDER_INSTRUCTIONS: Conditions(older_instructions=True),
    OTHER_CORES: Conditions(other_cores=True),
}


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
        OTHER_CORES: len(os.sched_getaffinity(0)) == 1,
    }
    return [f"this machine cannot try {condition}" for condition, lacks in cannot.items() if lacks]
