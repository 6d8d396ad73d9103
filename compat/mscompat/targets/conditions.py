"""Other machines, as far as this one can imitate them. A golden must hold on each."""

import os
import platform
from collections.abc import Sequence
from enum import StrEnum


class Condition(StrEnum):
    OLDER_INSTRUCTIONS = "an older instruction set"
    OTHER_CORES = "other CPU affinity"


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
        Condition.OLDER_INSTRUCTIONS: not older_instruction_set(),
        Condition.OTHER_CORES: len(os.sched_getaffinity(0)) == 1,
    }
    return [f"this machine cannot try {condition}" for condition, lacks in cannot.items() if lacks]
