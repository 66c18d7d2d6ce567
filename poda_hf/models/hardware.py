"""What this machine computes quickly."""

import os

import psutil
import torch


def default_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())
    return torch.device("cpu")


def has_fast_bf16(device: torch.device) -> bool:
    """Emulated bf16 is slower than fp32, so only real instructions count."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and _cpu_has("avx512_bf16") and torch.ops.mkldnn._is_mkldnn_bf16_supported()


def has_fast_int8(device: torch.device) -> bool:
    return device.type == "cpu" and _cpu_has("avx2")


def has_vnni() -> bool:
    """oneDNN can be held to an older instruction set, which then sums as an older CPU does."""
    return not _onednn_cap() and (_cpu_has("avx512_vnni") or _cpu_has("avx_vnni"))


def has_avx2_alone() -> bool:
    return _onednn_cap() == "AVX2" or not (_cpu_has("avx512_f") or _cpu_has("avx_vnni"))


def use_all_cores() -> None:
    """`accelerate launch` gives each process one thread, even a lone process on a many-core CPU."""
    if "ACCELERATE_MIXED_PRECISION" in os.environ and os.environ.get("OMP_NUM_THREADS") == "1":
        cores = psutil.cpu_count(logical=False) or 1
        if hasattr(os, "sched_getaffinity"):
            cores = min(cores, len(os.sched_getaffinity(0)))
        torch.set_num_threads(max(cores // int(os.environ.get("LOCAL_WORLD_SIZE", 1)), 1))


def _onednn_cap() -> str:
    return os.environ.get("ONEDNN_MAX_CPU_ISA", os.environ.get("DNNL_MAX_CPU_ISA", "")).upper()


def _cpu_has(instructions: str) -> bool:
    return torch.backends.mkldnn.is_available() and bool(torch.cpu.get_capabilities().get(instructions))
