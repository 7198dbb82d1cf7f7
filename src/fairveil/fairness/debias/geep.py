"""GEEP (Fatemi et al., 2023): a frozen model, and one new row for each profession."""

import torch
from torch import Tensor

from fairveil.fairness.debias.rows import embeddings, form_offsets, make_room, untie_head
from fairveil.fairness.debias.vocabulary import Vocabulary
from fairveil.models.training.language_model import LanguageModel

_INITIAL_DEVIATION = 0.2


class Geep(torch.nn.Module):
    """Predicts with trainable profession rows in place of the model's own.

    All forms of a profession share its row, each at a fixed offset: a row of its own would stay
    random for a form that the corpus lacks. The rows are a parameter apart from the table,
    because AdamW's decay would move the table's other rows even with their gradients masked.
    """

    def __init__(self, original: LanguageModel, vocabulary: Vocabulary, seed: int) -> None:
        super().__init__()
        self._offsets = form_offsets(original, vocabulary.forms)
        self._lm = make_room(original, vocabulary)
        # A causal head has no bias to hold back random rows, which would win in every text.
        if original.is_causal:
            untie_head(self._lm)
        self.model = self._lm.model.requires_grad_(False)
        table = embeddings(self._lm)
        owners = [form.profession for form in vocabulary.forms]
        numbers = {profession: n for n, profession in enumerate(dict.fromkeys(owners))}
        self._owners = torch.tensor([numbers[owner] for owner in owners], device=table.device)
        self._ids = torch.tensor(vocabulary.ids, device=table.device)
        self._form_of_token = torch.full((len(table),), -1, device=table.device)
        self._form_of_token[self._ids] = torch.arange(len(owners), device=table.device)
        generator = torch.Generator().manual_seed(seed)
        drawn = torch.randn(len(numbers), table.shape[1], generator=generator)
        self.rows = torch.nn.Parameter(_INITIAL_DEVIATION * drawn.to(table))

    def forward(self, ids: Tensor, attention_mask: Tensor, chosen: Tensor) -> Tensor:
        rows, forms = self._form_rows(), self._form_of_token[ids]
        inputs = torch.where(forms[..., None] >= 0, rows[forms], embeddings(self._lm)[ids])
        hidden = self._lm.hidden_states(inputs_embeds=inputs, attention_mask=attention_mask)
        features, head = self._lm.features(hidden[chosen]), self.model.get_output_embeddings()
        logits: Tensor = head(features)
        if self._lm.is_causal:
            return logits
        own = torch.nn.functional.linear(features, rows, head.bias[self._ids])
        return logits.index_copy(1, self._ids, own)

    def export(self) -> LanguageModel:
        """Write the rows into the table, and return the ordinary model."""
        rows = embeddings(self._lm)[self._ids] = self._form_rows().detach()
        if not self._lm.is_causal:
            self.model.get_output_embeddings().weight.detach()[self._ids] = rows
        return self._lm

    def _form_rows(self) -> Tensor:
        return self.rows[self._owners] + self._offsets
