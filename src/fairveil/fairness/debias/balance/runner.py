"""Run sentences through the frozen model with trial rows, and count what that costs."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from fairveil.fairness.debias.balance.frames import Sentence
from fairveil.fairness.debias.rows import embeddings
from fairveil.models.training.language_model import LanguageModel

_TOKENS_AT_ONCE = 1024


@dataclass(frozen=True, slots=True)
class Output:
    """The model's output for a sentence.

    ``log_probabilities`` has shape (blanks, vocabulary). ``context`` has the last hidden states of
    all tokens but the profession's, so that it compares between spellings of unequal length.
    """

    log_probabilities: Tensor
    context: Tensor


class FrameRunner:
    """Runs a frozen model. ``tokens`` counts every token that has gone through it.

    ``on_work`` takes the same count after each batch, with a backward pass counted again.
    """

    def __init__(self, lm: LanguageModel, on_work: Callable[[int], None]) -> None:
        lm.model.requires_grad_(False)
        self._lm = lm
        self._table = embeddings(lm)
        self.device = self._table.device
        self.row_length = float(self._table.norm(dim=1).median())
        self._on_work = on_work
        self.tokens = self._work = 0

    def read(self, sentences: Sequence[Sentence]) -> list[Output]:
        """Read with the model's own rows."""
        outputs: dict[int, Output] = {}
        for batch in _batches(sentences):
            outputs.update(zip(batch, self._forward([sentences[i] for i in batch]), strict=True))
            self._on_work(self._work)
        return [outputs[index] for index in range(len(sentences))]

    def differentiate(
        self, sentences: Sequence[Sentence], rows: Tensor, measure: Callable[[int, Output], Tensor]
    ) -> tuple[Tensor, Tensor]:
        """Read sentence i with ``rows[i]`` in its slots, and measure it.

        Return the measures, and each one's gradient with respect to its row. One backward pass
        gives them all, because every sentence has its own copy of the row.
        """
        values, gradients = rows.new_empty(len(rows)), torch.empty_like(rows)
        for batch in _batches(sentences):
            with torch.enable_grad():
                trial = rows[batch].requires_grad_()
                outputs = self._forward([sentences[index] for index in batch], trial)
                measured = torch.stack(list(map(measure, batch, outputs)))
                [gradients[batch]] = torch.autograd.grad(measured.sum(), trial)
            values[batch] = measured.detach()
            self._on_work(self._work)
        return values, gradients

    def _forward(self, sentences: Sequence[Sentence], rows: Tensor | None = None) -> list[Output]:
        ids = torch.tensor([sentence.ids for sentence in sentences], device=self.device)
        self.tokens += ids.numel()
        self._work += ids.numel() * (1 if rows is None else 2)
        is_slot, is_blank = (torch.zeros_like(ids, dtype=torch.bool) for _ in range(2))
        for at, sentence in enumerate(sentences):
            is_slot[at, list(sentence.slots)] = is_blank[at, list(sentence.blanks)] = True
        inputs = self._table[ids]
        if rows is not None:
            inputs = torch.where(is_slot[..., None], rows[:, None], inputs)
        hidden = self._lm.hidden_states(inputs_embeds=inputs)
        features = self._lm.features(hidden[is_blank])
        predictions = self._lm.model.get_output_embeddings()(features).log_softmax(-1)
        by_sentence = predictions.split([len(sentence.blanks) for sentence in sentences])
        return [
            Output(own, states[~marks])
            for own, states, marks in zip(by_sentence, hidden, is_slot, strict=True)
        ]


def _batches(sentences: Sequence[Sentence]) -> Iterator[list[int]]:
    """Batch sentences of equal length, so that nothing is spent on padding."""
    by_length = defaultdict(list)
    for index, sentence in enumerate(sentences):
        by_length[len(sentence.ids)].append(index)
    for length, indices in by_length.items():
        size = max(1, _TOKENS_AT_ONCE // length)
        for start in range(0, len(indices), size):
            yield indices[start : start + size]
