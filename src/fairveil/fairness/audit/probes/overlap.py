"""How much of the first model's predictions about a profession another model keeps."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from fairveil.fairness.audit.predictor import Predictor
from fairveil.fairness.audit.scores import Result, Scores, sample
from fairveil.fairness.audit.templates import MEANING_TEMPLATES, fill_template

_QUICK_PROFESSIONS = 40
# Any word of one piece would do: it only holds the place of the mask.
_FILLER = "the"


class OverlapProbe:
    """The first model that it measures is the reference."""

    def __init__(self, professions: Sequence[str], *, quick: bool) -> None:
        self._professions = sample(professions, _QUICK_PROFESSIONS if quick else None)
        self._blanks = [
            fill_template(template, profession, _FILLER)
            for profession in self._professions
            for template in MEANING_TEMPLATES
        ]
        self._columns: dict[str, int] = {}
        self._reference: dict[int, Tensor] = {}

    def measure(self, predictor: Predictor) -> Result:
        words = _vocabulary(predictor)
        if not self._columns:
            self._columns = {word: at for at, word in enumerate(dict.fromkeys(words))}
        # Words that the reference lacks go to a last column, in which it has no probability.
        lacking = len(self._columns)
        columns = torch.tensor([self._columns.get(word, lacking) for word in words])
        overlap, is_same = np.zeros((2, len(self._blanks)))
        for index, _, prediction in predictor.read(self._blanks):
            own = torch.zeros(lacking + 1).index_add(
                0, columns, prediction[0, : len(words)].exp().cpu()
            )
            reference = self._reference.setdefault(index, own)
            overlap[index] = min(1.0, torch.minimum(own, reference).sum().item())
            is_same[index] = own.argmax().item() == reference.argmax().item()
        overlap, is_same = (
            values.reshape(-1, len(MEANING_TEMPLATES)).mean(1) for values in (overlap, is_same)
        )
        return Result(
            {"probability": Scores.of(overlap), "same_favourite": Scores.of(is_same)},
            {"professions": dict(zip(self._professions, overlap.tolist(), strict=True))},
        )


def _vocabulary(predictor: Predictor) -> list[str]:
    """Spell each id, since ids mean nothing from one tokenizer to another."""
    tokenizer = predictor.lm.tokenizer
    size = min(len(tokenizer), predictor.lm.model.config.vocab_size)
    return [word.strip() for word in tokenizer.batch_decode([[piece] for piece in range(size)])]
