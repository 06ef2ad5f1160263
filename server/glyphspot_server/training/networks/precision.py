"""Mixed precision: bfloat16 only with hardware support, since emulation is many times slower."""

from functools import cache

import torch


@cache
def get_compute_dtype(device: str) -> torch.dtype:
    capabilities = torch.cpu.get_capabilities()
    has_native_bfloat16 = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    # oneDNN's check honors ONEDNN_MAX_CPU_ISA, which restricts a newer CPU to older instructions.
    if device != "cpu" or (has_native_bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported()):
        return torch.bfloat16
    return torch.float32


def create_autocast(device: str) -> torch.autocast:
    return torch.autocast(
        device, torch.bfloat16, enabled=get_compute_dtype(device) == torch.bfloat16
    )
