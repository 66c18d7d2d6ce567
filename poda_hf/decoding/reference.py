"""Decoding with the stock model, for any encoder-decoder. The fast decoder is tested against it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from poda_hf.decoding.choice import Target, choose

_BATCH_SIZE = 32


class ReferenceDecoder:
    def __init__(self, model: Any) -> None:
        self.model = model
        self._longest_target = getattr(model.config, "max_position_embeddings", 4096) - 1

    @torch.inference_mode()
    def decode(self, targets: Sequence[Target], progress: Callable[[int], object] = int) -> None:
        """Writes each target to its end."""
        for rows, input_ids, mask in self._batches([target.source for target in targets]):
            batch = [targets[row] for row in rows]
            states = self.model.get_encoder()(input_ids=input_ids, attention_mask=mask).last_hidden_state
            tokens, cache = [self.model.config.decoder_start_token_id] * len(batch), None
            for _ in range(self._longest_target):
                output = self.model(
                    encoder_outputs=(states,),
                    attention_mask=mask,
                    decoder_input_ids=input_ids.new_tensor(tokens)[:, None],
                    cache=cache,
                    use_cache=True,
                )
                logits, cache = output.logits[:, -1].cpu(), output.cache
                tokens = [
                    choose(target, logits[row, target.allowed].tolist()) for row, target in enumerate(batch)
                ]
                live = [row for row, target in enumerate(batch) if target.allowed]
                if not live:
                    break
                if len(live) < len(batch):
                    batch, tokens = [batch[row] for row in live], [tokens[row] for row in live]
                    states, mask = states[live], mask[live]
                    cache.batch_select_indices(input_ids.new_tensor(live))
            progress(len(rows))

    @torch.inference_mode()
    def generate(
        self, sources: Sequence[Sequence[int]], progress: Callable[[int], object] = int
    ) -> list[list[int]]:
        """Stock greedy generation with no constraints, as in the paper."""
        outputs: list[list[int]] = [[] for _ in sources]
        end = self.model.config.eos_token_id
        for rows, input_ids, mask in self._batches(sources):
            generated = self.model.generate(
                input_ids=input_ids,
                attention_mask=mask,
                # The stock limit is 20 tokens; this one holds a target in which every token is an entity.
                max_length=min(8 * input_ids.shape[1], self._longest_target),
                # A backbone's own settings suit summaries: BART's forbid a repeated `, LOC)`.
                num_beams=1,
                do_sample=False,
                no_repeat_ngram_size=0,
                min_length=0,
                early_stopping=False,
                use_cache=True,
            )
            for row, tokens in zip(rows, generated[:, 1:].tolist(), strict=True):
                outputs[row] = list(takewhile(lambda token: token != end, tokens))
            progress(len(rows))
        return outputs

    def _batches(
        self, sources: Sequence[Sequence[int]]
    ) -> Iterator[tuple[list[int], torch.Tensor, torch.Tensor]]:
        by_length = sorted(range(len(sources)), key=lambda row: len(sources[row]))
        for first in range(0, len(sources), _BATCH_SIZE):
            rows = by_length[first : first + _BATCH_SIZE]
            ids = [torch.tensor(sources[row], device=self.model.device) for row in rows]
            yield (
                rows,
                pad_sequence(ids, batch_first=True, padding_value=self.model.config.pad_token_id),
                pad_sequence([torch.ones_like(row) for row in ids], batch_first=True),
            )
