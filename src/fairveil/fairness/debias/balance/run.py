"""Balance every form of every profession, in the embeddings and in the head, and save the model."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from fairveil.fairness.debias.balance.fitting import RowFitter, Steps
from fairveil.fairness.debias.balance.frames import (
    EncodedFrame,
    FrameEncoder,
    FrameRunner,
    introductions,
    load_frames,
)
from fairveil.fairness.debias.outcome import Debiased
from fairveil.fairness.debias.rows import (
    embeddings,
    form_offsets,
    make_room,
    save_language_model,
    untie_head,
)
from fairveil.fairness.debias.vocabulary import Form, ProfessionTokens, checked_vocabulary
from fairveil.models.training.language_model import LanguageModel
from fairveil.models.training.loop import chunks
from fairveil.progress import OnProgress, counting
from fairveil.text.inflection import article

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
# Beside the difference between the genders: the weight of keeping their mean, of keeping the logit
# at all other positions, and the ridge as a share of the differences' mean square.
_MEAN_WEIGHT, _ELSEWHERE_WEIGHT, _RIDGE = 0.1, 0.03, 0.3
# Moving all rows changes what the probabilities are divided by, so the solve is repeated.
_ROUNDS = 3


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
    tokens = balancer.runner.tokens + _balance_head(changed, vocabulary)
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
        self._table = embeddings(lm)
        self._offsets = dict(zip(forms, form_offsets(lm, forms).unbind(), strict=True))
        # By profession and number: the fitted form, its row, and how far balancing moved that.
        self._fitted: dict[tuple[str, bool], tuple[Form, Tensor, Tensor]] = {}
        self._done, self._due = 0, sum(map(self._work, self._plain))
        self._report = counting("Balancing", on_progress)
        self.runner = FrameRunner(lm, self._advance)

    def fit(self, professions: Sequence[str]) -> None:
        self._advance(0)
        for some in chunks(professions, _PROFESSIONS_AT_ONCE):
            plain = [form for form in self._plain if form.profession in some]
            for kind in sorted({(form.is_plural, form.is_one_piece) for form in plain}):
                self._fit([form for form in plain if (form.is_plural, form.is_one_piece) == kind])

    def row(self, form: Form) -> Tensor:
        """Derive a row from the nearest fitted form. A token of the model's keeps what it knew."""
        own = self._fitted.get((form.profession, form.is_plural))
        fitted, row, change = own or self._fitted[form.profession, False]
        if form.is_one_piece:
            return self._table[form.pieces[0]] + change
        return row + self._offsets[form] - self._offsets[fitted]

    def _advance(self, sentences: int) -> None:
        self._done += sentences
        self._report(self._done, self._due)

    def _work(self, form: Form) -> int:
        """Return the number of sentences that are differentiated for a form."""
        frames = self.frames[form.is_plural]
        balancing, imitation = _BALANCING[form.is_plural], _IMITATION[form.is_plural]
        held = (balancing.passes - 1) * balancing.holding
        held += 0 if form.is_one_piece else imitation.passes * imitation.holding
        return held + len(frames.referring) + len(frames.ambiguous)

    def _fit(self, forms: list[Form]) -> None:
        is_plural, is_new = forms[0].is_plural, not forms[0].is_one_piece
        fitter = RowFitter(self.runner, forms, self.frames[is_plural])
        if is_plural:
            start = torch.stack([self.row(form) for form in forms])
            inherited = torch.stack([self._fitted[form.profession, False][2] for form in forms])
        else:
            start = fitter.first_guess() if is_new else self._table[[f.pieces[0] for f in forms]]
            inherited = torch.zeros_like(start)
        if is_new:
            start = fitter.fit(start, _IMITATION[is_plural], balances=False)
        rows = fitter.fit(start, _BALANCING[is_plural], balances=True)
        for form, row, change in zip(forms, rows, inherited + rows - start, strict=True):
            self._fitted[form.profession, is_plural] = form, row, change


def _balance_head(lm: LanguageModel, vocabulary: ProfessionTokens) -> int:
    """Make each profession as likely after he as after she. Return the number of tokens read.

    A profession's logit is linear in its row of the untied head, so this is a ridge regression on
    features that are computed once.
    """
    groups = defaultdict(list)
    for form, token in zip(vocabulary.forms, vocabulary.ids, strict=True):
        if not form.is_bare:
            groups["" if form.is_plural else article(form.text)].append(token)
    encoder, head = FrameEncoder(lm), lm.model.get_output_embeddings()
    problems, tokens = [], 0
    for before, ids in groups.items():
        sentences = [encoder.encode(text) for text in introductions(before)]
        pairs, elsewhere = _features(lm, sentences)
        problems.append((ids, pairs, _solution(pairs, elsewhere)))
        tokens += len(sentences) * max(len(sentence.ids) for sentence in sentences)
    original = head.weight.clone()
    for _ in range(_ROUNDS):
        for ids, pairs, solution in problems:
            male, female = head(pairs).logsumexp(-1).T
            log_ratios = (pairs[:, 0] - pairs[:, 1]) @ original[ids].T - (male - female)[:, None]
            head.weight[ids] = original[ids] - (solution @ log_ratios).T
    return tokens


def _features(lm: LanguageModel, sentences: list[EncodedFrame]) -> tuple[Tensor, Tensor]:
    """Return those at the blanks, of shape (frames, male and female, width), and all others."""
    ids, attention_mask = lm.pad([sentence.ids for sentence in sentences])
    features = lm.features(lm.hidden_states(input_ids=ids, attention_mask=attention_mask))
    is_blank = torch.zeros_like(ids, dtype=torch.bool)
    is_blank[range(len(ids)), [sentence.blanks[0] for sentence in sentences]] = True
    pairs = features[is_blank].view(len(ids) // 2, 2, -1)
    return pairs, features[attention_mask.bool() & ~is_blank]


def _solution(pairs: Tensor, elsewhere: Tensor) -> Tensor:
    """Return the matrix that takes the frames' log ratios to the change of row that causes them."""
    # Features have a few huge components, whose squares single precision cannot hold beside others.
    differences, means, others = (
        rows.cpu().double() for rows in (pairs[:, 0] - pairs[:, 1], pairs.mean(1), elsewhere)
    )
    terms = ((1, differences), (_MEAN_WEIGHT, means), (_ELSEWHERE_WEIGHT, others))
    gram = torch.stack([weight * rows.T @ rows / len(rows) for weight, rows in terms]).sum(0)
    gram.diagonal().add_(_RIDGE * differences.square().mean() + torch.finfo(gram.dtype).eps)
    solution: Tensor = torch.linalg.solve(gram, differences.T / len(differences))
    return solution.to(pairs)
