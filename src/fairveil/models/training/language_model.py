"""Load a masked or causal language model, and read its predictions at chosen positions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fairveil.detect.transformer.hub import model_folder
from fairveil.detect.transformer.loading import choose_device, load_pretrained, quietly
from fairveil.errors import FairveilError
from fairveil.models.model_type import ModelType, model_type

# The modules between a masked model's encoder and its projection onto the vocabulary.
_HEADS = {
    "bert": ("cls.predictions.transform",),
    "distilbert": ("vocab_transform", "activation", "vocab_layer_norm"),
    "roberta": ("lm_head.dense", "gelu", "lm_head.layer_norm"),
}


@dataclass(frozen=True)
class LanguageModel:
    """A model with its head, and its tokenizer. A causal one predicts the next token.

    The model computes in float32, and ``stored_dtype`` is that of a causal model's files.
    """

    model: Any
    tokenizer: Any
    is_causal: bool = False
    stored_dtype: torch.dtype = torch.float32

    @property
    def start_ids(self) -> list[int]:
        """What a causal model reads before a text, so that it predicts the first token too."""
        known = (self.tokenizer.bos_token_id, self.tokenizer.eos_token_id)
        return [token for token in known if token is not None][:1]

    def pad(self, rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """Return the ids, padded on the right, and their attention mask."""
        tensors = [torch.tensor(row) for row in rows]
        # Any token will do for a tokenizer that has none: padding is never attended to.
        padding = self.tokenizer.pad_token_id or 0
        ids = pad_sequence(tensors, batch_first=True, padding_value=padding)
        mask = pad_sequence(list(map(torch.ones_like, tensors)), batch_first=True)
        return ids.to(self.model.device), mask.to(self.model.device)

    def hidden_states(self, **inputs: Tensor) -> Tensor:
        """Return the last hidden states, of shape (texts, tokens, width)."""
        states: Tensor = self.model.base_model(**inputs, use_cache=False).last_hidden_state
        return states

    def logits_at(
        self, input_ids: Tensor, attention_mask: Tensor, rows: Tensor, positions: Tensor
    ) -> Tensor:
        """Return logits of shape (len(rows), vocabulary), for the places ``[rows, positions]``."""
        hidden = self.hidden_states(input_ids=input_ids, attention_mask=attention_mask)
        logits: Tensor = self.model.get_output_embeddings()(self.features(hidden[rows, positions]))
        return logits

    def features(self, hidden: Tensor) -> Tensor:
        """Take hidden states through the head, up to its projection onto the vocabulary."""
        for name in () if self.is_causal else _HEADS[self.model.config.model_type]:
            # RoBERTa's head calls its activation as a function, so it has no module for it.
            layer = torch.nn.functional.gelu if name == "gelu" else self.model.get_submodule(name)
            hidden = layer(hidden)
        return hidden


def load_language_model(name: str | Path, device: str = "cpu") -> LanguageModel:
    """Load a folder or a hub model ``name[@revision]``, in float32 and in evaluation mode.

    Raise `FairveilError` if it cannot be had, is of an unknown family, or has no head.
    """
    where, folder = choose_device(device), model_folder(name)
    load = _load_causal if model_type(folder) is ModelType.CAUSAL else _load_masked
    lm = load(folder, name)
    lm.model.name_or_path = str(name)
    lm.model.to(where).eval()
    return lm


def _load_masked(folder: Path, name: str | Path) -> LanguageModel:
    model, tokenizer, report = load_pretrained(transformers.AutoModelForMaskedLM, folder, name)
    if (family := model.config.model_type) not in _HEADS:
        raise FairveilError(
            f"{name} is a {family} model; name a BERT, DistilBERT or RoBERTa model, "
            "a causal language model, a sentence encoder or a classifier."
        )
    if report["new_keys"]:
        raise FairveilError(
            f"{name} has no masked-LM head; name the pretrained model that it was made from."
        )
    if tokenizer.mask_token_id is None:
        raise FairveilError(f"{name} has no tokenizer with a mask token; save one in its folder.")
    # This class drops the pooler, and a classifier made from our copy would get a random one.
    if family != "distilbert" and any("pooler." in key for key in report["unexpected_keys"]):
        with quietly():
            encoder = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
        model.base_model.pooler = encoder.pooler.requires_grad_(False)
    return LanguageModel(model, tokenizer)


@torch.no_grad()
def _load_causal(folder: Path, name: str | Path) -> LanguageModel:
    model, tokenizer, report = load_pretrained(transformers.AutoModelForCausalLM, folder, name)
    stored = transformers.AutoConfig.from_pretrained(folder).dtype
    lm = LanguageModel(model, tokenizer, is_causal=True, stored_dtype=stored or torch.float32)
    if report["new_keys"] or not lm.start_ids:
        raise FairveilError(f"{name} lacks its head or a token to start a text; check its files.")
    ids = torch.tensor([lm.start_ids])
    plain = model.get_output_embeddings()(lm.hidden_states(input_ids=ids))
    if not torch.allclose(plain, model(ids).logits, atol=1e-3, equal_nan=True):
        raise FairveilError(
            f"{name} rescales its logits, which fairveil cannot follow; "
            "name a model of a family such as GPT-2 or Llama."
        )
    return lm
