"""A frozen linear layer in each precision, with its weights laid out once for the matrix kernels."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import torch
import torch.nn.functional as F

from poda_hf.errors import PodaError
from poda_hf.models.hardware import has_avx2_alone, has_fast_bf16, has_fast_int8, has_vnni

Linear: TypeAlias = Callable[[torch.Tensor], torch.Tensor]

PRECISIONS = ("auto", "fp32", "bf16", "int8")

_TYPICAL_ROWS = 256
_AS_FLOATS = (1.0, 0, torch.float32, "none", (), "")  # An int8 kernel's output: no scale and no activation.


def resolve_precision(precision: str, device: torch.device) -> str:
    if precision not in PRECISIONS:
        raise PodaError(f"precision is {precision!r}; choose from {', '.join(PRECISIONS)}")
    if precision == "int8" and not has_fast_int8(device):
        raise PodaError("int8 needs an x86 CPU with AVX2")
    if precision != "auto":
        return precision
    return "int8" if has_fast_int8(device) else "bf16" if has_fast_bf16(device) else "fp32"


def activation_dtype(precision: str) -> torch.dtype:
    return torch.bfloat16 if precision == "bf16" else torch.float32


def attention_dtype(precision: str) -> torch.dtype:
    """Beside int8 layers, attention takes bf16 if the CPU has it: reading its caches is most of its cost."""
    halves = precision == "bf16" or (precision == "int8" and has_fast_bf16(torch.device("cpu")))
    return torch.bfloat16 if halves else torch.float32


def make_linear(weight: torch.Tensor, precision: str, *, nonnegative: bool = False) -> Linear:
    """`weight` is [out, in]. The result maps [rows, in] to [rows, out], both in `activation_dtype`."""
    weight = weight.contiguous()  # Training may have left it transposed.
    if precision == "int8":
        return _int8(weight.float(), nonnegative)
    if precision == "fp32":
        return partial(F.linear, weight=weight.float())
    weight = weight.bfloat16()
    if not (weight.is_cpu and has_fast_bf16(weight.device)):
        return partial(F.linear, weight=weight)
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROWS)

    def linear(rows: torch.Tensor) -> torch.Tensor:
        padded = F.pad(rows, (0, 0, 0, _rounded_up(len(rows)) - len(rows)))
        return torch.ops.mkldnn._linear_pointwise(padded, packed, None, "none", [], "")[: len(rows)]

    return linear


def _int8(weight: torch.Tensor, nonnegative: bool) -> Linear:
    """One scale for each output and each row, so a sentence's result does not depend on its batch."""
    # Without VNNI, pairs of products are summed in 16 bits, which weights of 8 bits would overflow.
    scales = weight.abs().amax(1).clamp_min(1e-12) / (127 if has_vnni() else 63)
    zero, levels = (0, 255) if nonnegative else (128, 127)
    # With AVX2 alone, the matrix kernel sums all the weights at every call to allow for a zero point.
    # The convolution keeps those sums with its packed weights, and gives the same numbers.
    kernel = _int8_convolution if zero and has_avx2_alone() else _int8_matrix_product
    product = kernel((weight / scales[:, None]).round().to(torch.int8), scales, zero)

    def linear(rows: torch.Tensor) -> torch.Tensor:
        largest = rows.amax(1, keepdim=True)
        if not nonnegative:
            largest = torch.maximum(largest, rows.amin(1, keepdim=True).neg_())
        row_scales = largest.clamp_min_(1e-12).div_(levels)
        unsigned = rows.new_empty(_rounded_up(len(rows)), rows.shape[1], dtype=torch.uint8)
        # These steps are vectorised; `addcmul` with two broadcasts, and a cast from float to uint8, are not.
        unsigned[: len(rows)] = (rows * row_scales.reciprocal()).add_(zero + 0.5).short()
        return product(unsigned)[: len(rows)].mul_(row_scales)

    return linear


def _int8_matrix_product(weight: torch.Tensor, scales: torch.Tensor, zero: int) -> Linear:
    packed = torch.ops.onednn.qlinear_prepack(weight, [_TYPICAL_ROWS, weight.shape[1]])
    zeros = torch.zeros(len(weight), dtype=torch.long)
    return lambda rows: torch.ops.onednn.qlinear_pointwise(
        rows, 1.0, zero, packed, scales, zeros, None, *_AS_FLOATS
    )


def _int8_convolution(weight: torch.Tensor, scales: torch.Tensor, zero: int) -> Linear:
    """Rows are the pixels of an image one pixel high, with its channels last, so nothing is copied."""
    pointwise = ([1, 1], [0, 0], [1, 1], 1)  # Stride, padding, dilation and groups.
    packed = torch.ops.onednn.qconv_prepack(
        weight[:, :, None, None], scales, 1.0, zero, *pointwise, [1, weight.shape[1], 1, _TYPICAL_ROWS]
    )
    zeros = torch.zeros(len(weight), dtype=torch.long)

    def product(rows: torch.Tensor) -> torch.Tensor:
        image = rows[None, None].permute(0, 3, 1, 2)
        return torch.ops.onednn.qconv_pointwise(
            image, 1.0, zero, packed, scales, zeros, None, *pointwise, *_AS_FLOATS
        )[0, :, 0].T

    return product


def _rounded_up(rows: int) -> int:
    """oneDNN compiles and keeps a kernel for each number of rows, so only a few numbers are used."""
    step = 1 << max(rows.bit_length() - 5, 2 if rows > 4 else 0)
    return -(-rows // step) * step
