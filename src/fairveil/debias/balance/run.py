"""Balance every form of every profession, and save the model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from fairveil.debias.balance.fitting import Fit, Plan
from fairveil.debias.balance.frames import Framer, load_frames
from fairveil.debias.balance.guessing import guess_rows
from fairveil.debias.balance.passes import Reader
from fairveil.debias.forms import Form
from fairveil.debias.outcome import Debiased, save_model
from fairveil.debias.rows import embeddings, form_offsets, make_room, untie_head
from fairveil.debias.sharing import shared_words
from fairveil.debias.vocabulary import extend_vocabulary
from fairveil.progress import OnProgress, Progress
from fairveil.storage.folders import refuse_if_taken
from fairveil.training.masked_lm import MaskedLM

_PROFESSIONS_AT_ONCE = 16
# By whether the form is a plural. That starts from its finished singular, and so needs less.
_IMITATION = {
    False: Plan(passes=6, holding=4, ridge=0.15, limit=0.3, memory=0.5),
    True: Plan(passes=2, holding=2, ridge=0.15, limit=0.2, memory=0.5),
}
_BALANCING = {
    False: Plan(passes=8, holding=2, ridge=0.04, limit=0.25, memory=0.8),
    True: Plan(passes=3, holding=2, ridge=0.1, limit=0.2, memory=0.8),
}


@torch.no_grad()
def balance(lm: MaskedLM, record: Debiased, folder: Path, on_progress: OnProgress) -> Debiased:
    """Change ``lm`` in place, save it in ``folder``, and return the finished record."""
    refuse_if_taken(folder)
    vocabulary = extend_vocabulary(lm.tokenizer, record.professions)
    forms, ids = vocabulary.forms, list(vocabulary.ids)
    balancer = _Balancer(lm, forms)
    due = len(record.professions)
    for start in range(0, due, _PROFESSIONS_AT_ONCE):
        on_progress(Progress("Balancing", start, due))
        balancer.fit(record.professions[start : start + _PROFESSIONS_AT_ONCE])
    on_progress(Progress("Balancing", due, due))
    rows = torch.stack([balancer.row(form) for form in forms])

    changed = make_room(lm, vocabulary)
    # The rows are fitted as inputs. Shared with the head, they would be predicted out of place.
    untie_head(changed)
    embeddings(changed)[ids] = rows
    record = replace(
        record,
        settings=_settings(),
        tokens=balancer.reader.tokens,
        changed_rows=sorted(ids),
        shared_words=shared_words(vocabulary),
    )
    save_model(changed.model, changed.tokenizer, record, folder)
    return record


def _settings() -> dict[str, object]:
    frames = [load_frames(is_plural=number) for number in (False, True)]
    return {
        "pronoun_frames": sum(len(f.referring) + len(f.ambiguous) for f in frames),
        "holding_frames": sum(len(f.holding) for f in frames),
        "passes": _BALANCING[False].passes,
        "ridge": _BALANCING[False].ridge,
    }


class _Balancer:
    """Fits each profession's plain singular and plural, from which its other forms follow."""

    def __init__(self, lm: MaskedLM, forms: Sequence[Form]) -> None:
        self.reader = Reader(lm)
        self._forms = forms
        self._framer = Framer(lm.tokenizer)
        self._table = embeddings(lm)
        self._offsets = dict(zip(forms, form_offsets(lm, forms).unbind(), strict=True))
        # By profession and number: the fitted form, its row, and how far balancing moved that.
        self._fitted: dict[tuple[str, bool], tuple[Form, Tensor, Tensor]] = {}

    def fit(self, professions: Sequence[str]) -> None:
        plain = [
            form
            for form in self._forms
            if form.profession in professions and not (form.is_capitalised or form.is_bare)
        ]
        for kind in sorted({(form.is_plural, form.is_one_piece) for form in plain}):
            self._fit([form for form in plain if (form.is_plural, form.is_one_piece) == kind])

    def row(self, form: Form) -> Tensor:
        """Derive a row from the nearest fitted form. A token of the model's keeps what it knew."""
        own = self._fitted.get((form.profession, form.is_plural))
        fitted, row, change = own or self._fitted[form.profession, False]
        if form.is_one_piece:
            return self._table[form.pieces[0]] + change
        return row + self._offsets[form] - self._offsets[fitted]

    def _fit(self, forms: list[Form]) -> None:
        is_plural, is_new = forms[0].is_plural, not forms[0].is_one_piece
        fit = Fit(self.reader, self._framer, forms, load_frames(is_plural=is_plural))
        if is_plural:
            start = torch.stack([self.row(form) for form in forms])
            inherited = torch.stack([self._fitted[form.profession, False][2] for form in forms])
        else:
            start = self._table[[form.pieces[0] for form in forms]]
            if is_new:
                start = guess_rows(self.reader, self._framer, self._table, forms)
            inherited = torch.zeros_like(start)
        if is_new:
            start = fit.imitate(start, _IMITATION[is_plural])
        rows = fit.balance(start, _BALANCING[is_plural])
        for form, row, change in zip(forms, rows, inherited + rows - start, strict=True):
            self._fitted[form.profession, is_plural] = form, row, change
