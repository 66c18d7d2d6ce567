"""The fast decoder: cohorts join as others drain, and all of them share each matrix product."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import torch

from poda_hf.decoding.attention import attend_within
from poda_hf.decoding.choice import Target, choose
from poda_hf.decoding.cohort import Cohort
from poda_hf.decoding.linear import activation_dtype, attention_dtype
from poda_hf.decoding.t5 import T5Stack

# Source tokens in a cohort, rows in a step, and bytes of cache. Beyond these a CPU gains no speed.
_LIMITS = {"cpu": (1536, 128, 200 << 20), "cuda": (16384, 1024, 2 << 30)}
_MOST_PADDING = 0.08


class FastDecoder:
    @torch.inference_mode()
    def __init__(self, model: Any, precision: str) -> None:
        config = model.config
        self._encoder = T5Stack(model.encoder, config, precision)
        self._decoder = T5Stack(model.decoder, config, precision)
        self._head = model.lm_head.weight
        self._head_scale = config.d_model**-0.5 if getattr(config, "scale_decoder_outputs", False) else 1.0
        self._heads = (config.num_heads, config.d_kv)
        self._start_token = config.decoder_start_token_id
        self._dtype, self._device = attention_dtype(precision), model.device
        self._input_dtype = activation_dtype(precision)
        self._cohort_tokens, self._step_rows, self._cache_bytes = _LIMITS.get(
            model.device.type, _LIMITS["cpu"]
        )

    @torch.inference_mode()
    def decode(self, targets: Sequence[Target], progress: Callable[[int], object] = int) -> None:
        """Writes each target to its end."""
        waiting = deque(self._group(targets))
        cohorts: list[Cohort] = []
        while waiting or cohorts:
            while waiting and self._has_room(cohorts):
                cohorts.append(self._prefill(waiting.popleft()))
            tokens = iter(self._step(cohorts))
            progress(sum(cohort.move_on(list(islice(tokens, len(cohort.targets)))) for cohort in cohorts))
            cohorts = [cohort for cohort in cohorts if cohort.targets]

    def _group(self, targets: Sequence[Target]) -> Iterator[list[Target]]:
        """Longest first, so that the longest targets are not left to finish alone."""
        group: list[Target] = []
        tokens = 0
        for target in sorted(targets, key=lambda target: -len(target.source)):
            padded = len(group[0].source) * (len(group) + 1) if group else 0
            if padded > min(self._cohort_tokens, (tokens + len(target.source)) * (1 + _MOST_PADDING)):
                yield group
                group, tokens = [], 0
            group.append(target)
            tokens += len(target.source)
        if group:
            yield group

    def _has_room(self, cohorts: Sequence[Cohort]) -> bool:
        rows = sum(len(cohort.targets) for cohort in cohorts)
        return rows < self._step_rows and sum(cohort.nbytes for cohort in cohorts) < self._cache_bytes

    def _prefill(self, targets: Sequence[Target]) -> Cohort:
        """Runs the encoder, and projects its states to each decoder layer's keys and values."""
        rows, length = len(targets), len(targets[0].source)
        lengths = torch.tensor([len(target.source) for target in targets], device=self._device)
        bias, mask = self._encoder.position_bias(length), None
        if len(targets[-1].source) < length:
            is_padding = torch.arange(length, device=self._device) >= lengths[:, None, None, None]
            mask = torch.where(is_padding, -torch.inf, 0.0).to(self._dtype)
            bias = bias + mask
        stream = self._encoder.embed(
            [token for target in targets for token in (target.source + (0,) * length)[:length]]
        )
        for layer in self._encoder.layers:
            qkv = layer.queries_keys_values(stream).view(rows, length, 3, *self._heads).permute(2, 0, 3, 1, 4)
            stream += layer.self_output(self._flat(attend_within(_laid_out(qkv, self._dtype), bias)))
            stream += layer.feed_forward(stream)
        states = self._encoder.final_norm(stream)
        heads, head = self._heads
        keys = stream.new_empty(len(self._decoder.layers), rows, heads, head, length, dtype=self._dtype)
        values = torch.empty_like(keys.mT, memory_format=torch.contiguous_format)
        for index, layer in enumerate(self._decoder.layers):
            key, value = (
                layer.cross_keys_values(states).view(rows, length, 2, heads, head).permute(2, 0, 3, 1, 4)
            )
            keys[index], values[index] = key.mT, value
        return Cohort(targets, self._start_token, keys, values, None if mask is None else mask[:, 0])

    def _flat(self, heads: torch.Tensor) -> torch.Tensor:
        """From [..., heads, head] to a linear layer's input."""
        return _laid_out(heads, self._input_dtype).flatten(-2).flatten(0, -2)

    def _step(self, cohorts: Sequence[Cohort]) -> list[int]:
        """Writes one more token of every target."""
        sizes = [len(cohort.targets) for cohort in cohorts]
        biases = [c.own_bias(self._decoder.position_bias(c.position + 1)[0, :, -1]) for c in cohorts]
        stream = self._decoder.embed([token for cohort in cohorts for token in cohort.tokens])
        for index, layer in enumerate(self._decoder.layers):
            qkv = layer.queries_keys_values(stream).to(self._dtype).view(-1, 3, *self._heads).split(sizes)
            own = [c.attend_to_self(index, *inputs) for c, *inputs in zip(cohorts, qkv, biases, strict=True)]
            stream += layer.self_output(self._flat(torch.cat(own)))
            queries = layer.cross_queries(stream).to(self._dtype).view(-1, *self._heads).split(sizes)
            cross = [c.attend_to_source(index, rows) for c, rows in zip(cohorts, queries, strict=True)]
            stream += layer.cross_output(self._flat(torch.cat(cross)))
            stream += layer.feed_forward(stream)
        targets = [target for cohort in cohorts for target in cohort.targets]
        return self._choose(targets, self._decoder.final_norm(stream) * self._head_scale)

    def _choose(self, targets: Sequence[Target], states: torch.Tensor) -> list[int]:
        """Computes logits for the allowed tokens alone: a few for each row, out of tens of thousands."""
        allowed = [target.allowed for target in targets]
        pairs = [(row, token) for row, tokens in enumerate(allowed) for token in tokens]
        rows, tokens = torch.tensor(pairs, device=self._device).T
        logits = iter(states.index_select(0, rows).mul_(self._head.index_select(0, tokens)).sum(1).tolist())
        return [
            choose(target, list(islice(logits, len(ids))))
            for target, ids in zip(targets, allowed, strict=True)
        ]


def _laid_out(tensor: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """Converted and made contiguous in one pass."""
    return tensor.to(dtype, memory_format=torch.contiguous_format).contiguous()
