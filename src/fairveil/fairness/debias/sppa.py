"""SPPA, the baseline of Fatemi et al. (2023): train every parameter on the balanced corpus."""

import torch
from torch import Tensor

from fairveil.fairness.debias.rows import spare_bias_holder
from fairveil.models.training.language_model import LanguageModel


class Sppa(torch.nn.Module):
    """Predicts with the whole model trainable, and its tokenizer as it was."""

    def __init__(self, lm: LanguageModel) -> None:
        super().__init__()
        self._lm = lm
        self.model = lm.model
        # Several processes would wait for the gradient of a parameter that never gets one.
        holder = spare_bias_holder(lm)
        if holder and holder.bias is not lm.model.get_output_embeddings().bias:
            holder.bias.requires_grad_(False)

    def forward(self, ids: Tensor, attention_mask: Tensor, chosen: Tensor) -> Tensor:
        return self._lm.logits_at(ids, attention_mask, *chosen.nonzero(as_tuple=True))

    def export(self) -> LanguageModel:
        return self._lm
