"""Training without the neurons that ReLU has silenced, in fp32 on a CPU.

About 3% of a pretrained T5's feed-forward neurons fire for a token. So every product of that block but the
first is a weighted sum of a few rows of a matrix, which is what `embedding_bag` computes. The loss and
gradients are those of the dense products.
"""

from typing import Any, Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from transformers import TrainerCallback

_DENSEST = 0.1  # With more neurons firing, as in an untrained model, dense products are quicker.


def skip_silent_neurons(model: Any) -> None:
    """The model still predicts and saves as it did."""
    for block in model.modules():
        if not (hasattr(block, "wi") and isinstance(getattr(block, "act", None), nn.ReLU)):
            continue
        up, down = (getattr(layer, "base_layer", layer) for layer in (block.wi, block.wo))
        if all(type(layer) is nn.Linear and layer.weight.dtype == torch.float32 for layer in (up, down)):
            # New classes, since a replaced `forward` would tie a copy of the model to the original.
            up.__class__, block.dropout.__class__, down.__class__ = _Up, _Dropout, _Down
            down.weight.data = down.weight.data.T.contiguous().T  # Each neuron's weights side by side.


class FusedOptimizerLayout(TrainerCallback):
    """Suits fused AdamW, which reads memory in order whatever the strides, to transposed weights."""

    def on_train_begin(self, *_: Any, optimizer: Any = None, **__: Any) -> None:
        """A run may resume with its weights laid out otherwise than its saved state."""
        for weight, state in optimizer.state.items():
            for name, value in state.items():
                if getattr(value, "shape", None) == weight.shape and value.stride() != weight.stride():
                    state[name] = torch.empty_like(weight, dtype=value.dtype).copy_(value)

    def on_pre_optimizer_step(self, *_: Any, optimizer: Any = None, **__: Any) -> None:
        """It is three times as quick on tensors that it takes for contiguous."""
        self._turned = [
            weight
            for group in optimizer.param_groups
            for weight in group["params"]
            if group.get("fused")
            and weight.grad is not None
            and weight.dim() == 2
            and not weight.is_contiguous()
        ]
        self._turn(optimizer)

    def on_optimizer_step(self, *_: Any, optimizer: Any = None, **__: Any) -> None:
        self._turn(optimizer)

    def _turn(self, optimizer: Any) -> None:
        for weight in self._turned:
            for tensor in (weight, weight.grad, *optimizer.state[weight].values()):
                tensor.data = tensor.data.t()


class _Firing:
    """The entries of a [..., neurons] tensor that are not zero, in order of token."""

    def __init__(self, dense: torch.Tensor, places: torch.Tensor) -> None:
        self.width = dense.shape[-1]
        self.height = dense.numel() // self.width
        self.places = places
        self.values = dense.flatten().index_select(0, places)
        self.tokens, self.neurons = places // self.width, places % self.width

    @classmethod
    def if_few(cls, dense: torch.Tensor) -> Self | None:
        if not dense.is_cpu or dense.dtype != torch.float32:
            return None
        places = np.flatnonzero(dense.detach().numpy() != 0)  # Several times quicker than torch's.
        return cls(dense, torch.from_numpy(places)) if len(places) <= _DENSEST * dense.numel() else None

    def times(self, by_neuron: torch.Tensor) -> torch.Tensor:
        return _sum_rows(by_neuron, self.neurons, self.values, self.tokens, self.height)

    def transposed_times(self, by_token: torch.Tensor) -> torch.Tensor:
        neurons, order = self.neurons.sort(stable=True)
        return _sum_rows(by_token, self.tokens[order], self.values[order], neurons, self.width)


def _sum_rows(
    matrix: torch.Tensor, rows: torch.Tensor, factors: torch.Tensor, sums: torch.Tensor, count: int
) -> torch.Tensor:
    """`sums`, which is sorted, says to which of `count` results each row is added."""
    starts = torch.searchsorted(sums, torch.arange(count))
    return F.embedding_bag(rows, matrix, starts, mode="sum", per_sample_weights=factors)


class _ProductBeforeRelu(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, states: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        ctx.save_for_backward(states, weight)
        return F.linear(states, weight)

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor | None]:
        states, weight = ctx.saved_tensors
        gradient, by_token = gradient.flatten(0, -2), states.flatten(0, -2)
        firing = _Firing.if_few(gradient)
        to_states = (firing.times(weight) if firing else gradient @ weight).view(states.shape)
        if not weight.requires_grad:
            return to_states, None
        return to_states, firing.transposed_times(by_token) if firing else gradient.T @ by_token


class _Up(nn.Linear):
    def forward(self, states: torch.Tensor) -> torch.Tensor:
        if self.training and not torch.is_autocast_enabled(states.device.type):
            return _ProductBeforeRelu.apply(states, self.weight)
        return super().forward(states)


class _Dropout(nn.Dropout):
    def forward(self, neurons: torch.Tensor) -> torch.Tensor:
        if self.training and self.p and (firing := _Firing.if_few(neurons)):
            kept = super().forward(firing.values)
            return neurons.new_zeros(neurons.numel()).index_add_(0, firing.places, kept).view(neurons.shape)
        return super().forward(neurons)


class _Down(nn.Linear):
    """Gives a silent neuron no gradient, since ReLU would drop it."""

    def forward(self, neurons: torch.Tensor) -> torch.Tensor:
        if self.training and (firing := _Firing.if_few(neurons)):
            return firing.times(self.weight.T).unflatten(0, neurons.shape[:-1])
        return super().forward(neurons)
