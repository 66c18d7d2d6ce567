"""Any stock model, with its linear layers run in a faster precision."""

import copy
from typing import Any

import torch
from torch import nn

from poda_hf.decoding.linear import activation_dtype, make_linear

# Narrower layers are heads: they cost nothing, and their outputs are the ones that are compared.
_LEAST_PACKED_WIDTH = 64


class _PackedLinear(nn.Module):
    weight = None  # T5 asks for it, to learn the dtype.

    def __init__(self, layer: nn.Linear, precision: str) -> None:
        super().__init__()
        self._product, self._dtype = (
            make_linear(layer.weight.detach(), precision),
            activation_dtype(precision),
        )
        self._bias = None if layer.bias is None else layer.bias.detach().float()

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        rows = self._product(states.flatten(0, -2).to(self._dtype)).float()
        return (rows if self._bias is None else rows.add_(self._bias)).unflatten(0, states.shape[:-1])


def packed_model(model: Any, precision: str) -> Any:
    """A copy for inference, whose other layers stay in fp32. It shares what it can with the original."""
    replacements: dict[int, Any] = {
        id(weight): nn.Parameter(weight.detach().float(), requires_grad=False)
        for module in model.modules()
        if not _packs(module, precision)
        for weight in module.parameters(recurse=False)
    }
    replacements |= {
        id(layer): _PackedLinear(layer, precision) for layer in model.modules() if _packs(layer, precision)
    }
    return copy.deepcopy(model, replacements).eval()


def _packs(module: nn.Module, precision: str) -> bool:
    return (
        precision != "fp32" and isinstance(module, nn.Linear) and module.out_features >= _LEAST_PACKED_WIDTH
    )
