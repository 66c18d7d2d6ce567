"""BART-NER (Yan et al., 2021): BART with a head that points into its input."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
import torch.nn.functional as F
from torch import nn
from transformers import BartModel, BartPreTrainedModel
from transformers.modeling_outputs import BaseModelOutput, Seq2SeqLMOutput

from poda_hf.errors import PodaError
from poda_hf.models.backbones import load_model_config
from poda_hf.targets.pointer import END
from poda_hf.targets.tagging import IGNORED


class PointerHead(nn.Module):
    """What BART lacks. It starts at zero, where the model scores symbols as the language model scores words."""

    def __init__(self, width: int, tags: int) -> None:
        super().__init__()
        self.tag_offsets = nn.Parameter(torch.zeros(tags, width))
        self.hidden, self.output = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, states: torch.Tensor, tag_words: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return states + self.output(self.hidden(states).relu()), tag_words + self.tag_offsets


class BartPointer(BartPreTrainedModel):
    """`config.tag_tokens` holds the tokens that word the end symbol and each label."""

    _keys_to_ignore_on_load_unexpected: ClassVar[list[str]] = ["final_logits_bias", "lm_head"]

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self.model = BartModel(config)
        self.pointer = PointerHead(config.d_model, len(config.tag_tokens))
        self.post_init()

    @classmethod
    def from_backbone(
        cls, name: str | Path, label_tokens: Sequence[Sequence[int]], *, dtype: Any, dropout: float | None
    ) -> Self:
        config = load_model_config(name, dropout=dropout)
        if config.model_type != "bart":
            raise PodaError(f"the pointer method needs a BART, and {name} is a {config.model_type}")
        config.tag_tokens = [[config.eos_token_id], *map(list, label_tokens)]
        config.decoder_start_token_id = END
        return cls.from_pretrained(name, config=config, dtype=dtype)

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, PointerHead) and not getattr(module.tag_offsets, "_is_hf_initialized", False):
            nn.init.zeros_(module.tag_offsets)
            nn.init.zeros_(module.output.weight)

    def get_encoder(self, *_: Any) -> Callable[..., BaseModelOutput]:
        return self._encode

    def _encode(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> BaseModelOutput:
        """All that the decoder needs, as one tensor that can be cut by row: [rows, 3, symbols, width].

        For each symbol it holds the encoder's state, the decoder's input, and the key that scores it.
        """
        states = self.model.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        embed = self.model.shared
        tag_words = torch.stack(
            [embed(input_ids.new_tensor(tokens)).mean(0) for tokens in self.config.tag_tokens]
        )
        projected, tags = self.pointer(states, tag_words)
        words = embed(input_ids)
        positions = torch.stack([states, words, (projected + words) / 2], 1)
        tags = tags.to(positions.dtype).expand(len(input_ids), 3, -1, -1)
        return BaseModelOutput(torch.cat([tags, positions], 2))

    def forward(
        self,
        attention_mask: torch.Tensor,
        input_ids: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        encoder_outputs: Any = None,
        decoder_input_ids: torch.Tensor | None = None,
        cache: Any = None,
        use_cache: bool = False,
    ) -> Seq2SeqLMOutput:
        if input_ids is not None:
            encoder_outputs = self._encode(input_ids, attention_mask)
        if labels is not None:
            decoder_input_ids = F.pad(labels[:, :-1].clamp_min(END), (1, 0), value=END)
        states, inputs, keys = encoder_outputs[0].unbind(1)
        tags = len(self.config.tag_tokens)
        output = self.model.decoder(
            inputs_embeds=inputs[torch.arange(len(inputs), device=inputs.device)[:, None], decoder_input_ids],
            encoder_hidden_states=states[:, tags:],
            encoder_attention_mask=attention_mask,
            cache=cache,
            use_cache=use_cache,
        )
        with torch.autocast(
            keys.device.type, enabled=False
        ):  # These logits are too large for bf16 to tell apart.
            logits = output.last_hidden_state.float() @ keys.float().mT
        logits = logits.masked_fill(F.pad(attention_mask, (tags, 0), value=1)[:, None] == 0, -torch.inf)
        loss = None if labels is None else F.cross_entropy(logits.mT, labels, ignore_index=IGNORED)
        return Seq2SeqLMOutput(loss=loss, logits=logits, cache=output.cache)
