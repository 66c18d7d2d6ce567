"""Decoding with the stock model, for any encoder-decoder. The fast decoder is tested against it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import Any

import torch

from poda_hf.decoding.batching import batches_by_length
from poda_hf.decoding.choice import FREE_TOKENS_PER_SOURCE_TOKEN, Target, choose
from poda_hf.errors import PodaError

_BATCH_TOKENS = 2048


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
            else:
                raise PodaError(
                    f"the model wrote {self._longest_target} tokens for one sentence; train it for longer"
                )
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
                max_length=min(FREE_TOKENS_PER_SOURCE_TOKEN * input_ids.shape[1], self._longest_target),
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
        pad_token, device = self.model.config.pad_token_id, self.model.device
        return batches_by_length(sources, most_tokens=_BATCH_TOKENS, pad_token=pad_token, device=device)
