"""T5's layers for inference alone: fused, prepacked, and over bare rows of tokens."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F

from poda_hf.decoding.linear import activation_dtype, attention_dtype, make_linear


class T5Layer:
    """One block's weights. Its input `stream` is the residual stream, [tokens, width] in fp32."""

    def __init__(self, block: Any, config: Any, precision: str) -> None:
        def fused(*modules: Any) -> Callable[[torch.Tensor], torch.Tensor]:
            weights = [module.weight for module in modules]
            return make_linear(torch.cat(weights) if len(weights) > 1 else weights[0], precision)

        self._norms = [make_norm(sublayer.layer_norm, precision) for sublayer in block.layer]
        own, dense = block.layer[0].SelfAttention, block.layer[-1].DenseReluDense
        self._qkv, self.self_output = fused(own.q, own.k, own.v), fused(own.o)
        if block.is_decoder:
            cross = block.layer[1].EncDecAttention
            self._query, self.cross_output = fused(cross.q), fused(cross.o)
            self.cross_keys_values = fused(cross.k, cross.v)
        self._up = fused(dense.wi_0 if config.is_gated_act else dense.wi)
        self._gated = fused(dense.wi_1) if config.is_gated_act else None
        is_relu = config.dense_act_fn == "relu" and not config.is_gated_act
        self._down = make_linear(dense.wo.weight, precision, nonnegative=is_relu)
        # The stock gelu_new is this function spelt out in eight operations.
        quick = {"gelu_new": partial(F.gelu, approximate="tanh"), "relu": torch.relu_}
        self._activation: Any = quick.get(config.dense_act_fn, dense.act)

    def queries_keys_values(self, stream: torch.Tensor) -> torch.Tensor:
        return self._qkv(self._norms[0](stream))

    def cross_queries(self, stream: torch.Tensor) -> torch.Tensor:
        return self._query(self._norms[1](stream))

    def feed_forward(self, stream: torch.Tensor) -> torch.Tensor:
        rows = self._norms[-1](stream)
        hidden = self._activation(self._up(rows))
        return self._down(hidden.mul_(self._gated(rows)) if self._gated else hidden)


class T5Stack:
    """The encoder or the decoder."""

    def __init__(self, stack: Any, config: Any, precision: str) -> None:
        self.layers = [T5Layer(block, config, precision) for block in stack.block]
        self.final_norm = make_norm(stack.final_layer_norm, "fp32" if stack.is_decoder else precision)
        self._embeddings = stack.embed_tokens.weight
        self._compute_bias = stack.block[0].layer[0].SelfAttention.compute_bias
        self._dtype = attention_dtype(precision)
        self._bias = self._compute_bias(1, 1).to(self._dtype)

    def embed(self, tokens: Sequence[int]) -> torch.Tensor:
        return self._embeddings[torch.tensor(tokens, device=self._embeddings.device)].float()

    def position_bias(self, length: int) -> torch.Tensor:
        """[1, heads, length, length]"""
        if length > self._bias.shape[-1]:
            self._bias = self._compute_bias(length + 32, length + 32).to(self._dtype).contiguous()
        return self._bias[..., :length, :length]


def make_norm(norm: Any, precision: str) -> Callable[[torch.Tensor], torch.Tensor]:
    weight, epsilon, dtype = norm.weight.float(), norm.variance_epsilon, activation_dtype(precision)

    def normalize(stream: torch.Tensor) -> torch.Tensor:  # The stock function makes twice as many passes.
        scales = stream.norm(dim=1, keepdim=True).square_().div_(len(weight)).add_(epsilon).rsqrt_()
        return (stream * scales).mul_(weight).to(dtype)

    return normalize
