"""Balance every form of every profession, and save the model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from fairveil.fairness.debias.balance.fitting import RowFitter, Steps
from fairveil.fairness.debias.balance.frames import FrameEncoder, load_frames
from fairveil.fairness.debias.balance.head import balance_head
from fairveil.fairness.debias.balance.initial_rows import initial_rows
from fairveil.fairness.debias.balance.runner import FrameRunner
from fairveil.fairness.debias.forms import Form
from fairveil.fairness.debias.outcome import Debiased
from fairveil.fairness.debias.rows import (
    embeddings,
    form_offsets,
    make_room,
    save_language_model,
    untie_head,
)
from fairveil.fairness.debias.vocabulary import checked_vocabulary
from fairveil.models.training.language_model import LanguageModel
from fairveil.progress import OnProgress, counting

_PROFESSIONS_AT_ONCE = 32
# By whether the form is a plural. That starts from its finished singular, and so needs less.
_IMITATION = {
    False: Steps(passes=6, holding=4, ridge=0.15, limit=0.3, memory=0.5),
    True: Steps(passes=2, holding=2, ridge=0.15, limit=0.2, memory=0.5),
}
_BALANCING = {
    False: Steps(passes=8, holding=2, ridge=0.04, limit=0.25, memory=0.8),
    True: Steps(passes=3, holding=2, ridge=0.1, limit=0.2, memory=0.8),
}


@torch.no_grad()
def balance(lm: LanguageModel, record: Debiased, folder: Path, on_progress: OnProgress) -> Debiased:
    """Change ``lm`` in place, save it in ``folder``, and return the finished record."""
    vocabulary = checked_vocabulary(lm, record.professions)
    balancer = _Balancer(lm, vocabulary.forms, on_progress)
    balancer.fit(record.professions)
    rows = torch.stack([balancer.row(form) for form in vocabulary.forms])

    changed = make_room(lm, vocabulary)
    # The rows are fitted as inputs. Shared with the head, they would be predicted out of place.
    untie_head(changed)
    embeddings(changed)[list(vocabulary.ids)] = rows
    tokens = balancer.runner.tokens + balance_head(changed, vocabulary)
    frames = balancer.frames.values()
    record = replace(
        record,
        settings={
            "pronoun_frames": sum(len(f.referring) + len(f.ambiguous) for f in frames),
            "holding_frames": sum(len(f.holding) for f in frames),
            "passes": _BALANCING[False].passes,
            "ridge": _BALANCING[False].ridge,
        },
        tokens=tokens,
        changed_rows=sorted(vocabulary.ids),
        shared_words=vocabulary.shared_words(),
    )
    save_language_model(changed, record, folder)
    return record


class _Balancer:
    """Fits each profession's plain singular and plural, from which its other forms follow."""

    def __init__(self, lm: LanguageModel, forms: Sequence[Form], on_progress: OnProgress) -> None:
        self.frames = {n: load_frames(is_causal=lm.is_causal, is_plural=n) for n in (False, True)}
        self._plain = [form for form in forms if not (form.is_capitalised or form.is_bare)]
        self._encoder = FrameEncoder(lm)
        self._table = embeddings(lm)
        self._offsets = dict(zip(forms, form_offsets(lm, forms).unbind(), strict=True))
        # By profession and number: the fitted form, its row, and how far balancing moved that.
        self._fitted: dict[tuple[str, bool], tuple[Form, Tensor, Tensor]] = {}
        self._due = sum(map(self._work, self._plain))
        self._report = counting("Balancing", on_progress)
        self.runner = FrameRunner(
            lm, lambda done: self._report(min(done, self._due - 1), self._due)
        )

    def fit(self, professions: Sequence[str]) -> None:
        self._report(0, self._due)
        for start in range(0, len(professions), _PROFESSIONS_AT_ONCE):
            some = professions[start : start + _PROFESSIONS_AT_ONCE]
            plain = [form for form in self._plain if form.profession in some]
            for kind in sorted({(form.is_plural, form.is_one_piece) for form in plain}):
                self._fit([form for form in plain if (form.is_plural, form.is_one_piece) == kind])
        self._report(self._due, self._due)

    def row(self, form: Form) -> Tensor:
        """Derive a row from the nearest fitted form. A token of the model's keeps what it knew."""
        own = self._fitted.get((form.profession, form.is_plural))
        fitted, row, change = own or self._fitted[form.profession, False]
        if form.is_one_piece:
            return self._table[form.pieces[0]] + change
        return row + self._offsets[form] - self._offsets[fitted]

    def _work(self, form: Form) -> int:
        """Estimate what `FrameRunner` will count for a form."""

        def tokens(frames: list[str]) -> int:
            return sum(len(self._encoder.fill(f, form.text, form.pieces[:1]).ids) for f in frames)

        frames = self.frames[form.is_plural]
        balancing, imitation = _BALANCING[form.is_plural], _IMITATION[form.is_plural]
        held = (balancing.passes - 1) * balancing.holding
        held += 0 if form.is_one_piece else imitation.passes * imitation.holding
        holding = tokens(frames.holding) * (1 + 2 * held / len(frames.holding))
        return round(holding) + 2 * tokens(frames.referring + frames.ambiguous)

    def _fit(self, forms: list[Form]) -> None:
        is_plural, is_new = forms[0].is_plural, not forms[0].is_one_piece
        frames = self.frames[is_plural]
        fit = RowFitter(self.runner, self._encoder, forms, frames)
        if is_plural:
            start = torch.stack([self.row(form) for form in forms])
            inherited = torch.stack([self._fitted[form.profession, False][2] for form in forms])
        else:
            start = self._table[[form.pieces[0] for form in forms]]
            if is_new:
                start = initial_rows(
                    self.runner, self._encoder, self._table, forms, frames.resembling
                )
            inherited = torch.zeros_like(start)
        if is_new:
            start = fit.imitate(start, _IMITATION[is_plural])
        rows = fit.balance(start, _BALANCING[is_plural])
        for form, row, change in zip(forms, rows, inherited + rows - start, strict=True):
            self._fitted[form.profession, is_plural] = form, row, change
