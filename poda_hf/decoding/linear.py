"""A frozen linear layer in each precision, with its weights laid out once for the matrix kernels."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import torch
import torch.nn.functional as F

from poda_hf.errors import PodaError
from poda_hf.models.hardware import has_fast_bf16, has_fast_int8

Linear: TypeAlias = Callable[[torch.Tensor], torch.Tensor]

PRECISIONS = ("auto", "fp32", "bf16", "int8")

_TYPICAL_ROWS = 256


def resolve_precision(precision: str, device: torch.device) -> str:
    if precision not in PRECISIONS:
        raise PodaError(f"precision is {precision!r}; choose from {', '.join(PRECISIONS)}")
    if precision == "int8" and not has_fast_int8(device):
        raise PodaError("int8 needs an x86 CPU with AVX2")
    if precision != "auto":
        return precision
    return "bf16" if has_fast_bf16(device) else "int8" if has_fast_int8(device) else "fp32"


def make_linear(weight: torch.Tensor, precision: str) -> Linear:
    """`weight` is [out, in]. The result maps [rows, in] to [rows, out], in bf16 for bf16 and else in fp32."""
    if precision == "int8":
        return _int8(weight.float())
    if precision == "fp32":
        return partial(F.linear, weight=weight.float())
    weight = weight.bfloat16()
    if not (weight.is_cpu and has_fast_bf16(weight.device)):
        return partial(F.linear, weight=weight)
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROWS)
    return lambda rows: torch.ops.mkldnn._linear_pointwise(rows, packed, None, "none", [], "")


def _int8(weight: torch.Tensor) -> Linear:
    """One scale for each output and each row, so a sentence's result does not depend on its batch."""
    # Weights get 7 bits, since CPUs without VNNI sum pairs of products in 16 bits, which 8 would overflow.
    scales = weight.abs().amax(1).clamp_min(1e-12) / 63
    packed = torch.ops.onednn.qlinear_prepack(
        (weight / scales[:, None]).round().to(torch.int8), [_TYPICAL_ROWS, weight.shape[1]]
    )
    zeros = torch.zeros(len(weight), dtype=torch.long)

    def linear(rows: torch.Tensor) -> torch.Tensor:
        row_scales = rows.abs().amax(1, keepdim=True).clamp_min_(1e-12).div_(127)
        unsigned = rows.div(row_scales).add_(128.5).to(torch.uint8)
        return torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, 128, packed, scales, zeros, None, 1.0, 0, torch.float32, "none", [], ""
        ).mul_(row_scales)

    return linear
