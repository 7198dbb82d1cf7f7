"""The other direction: make a profession as likely after he as after she.

A profession's logit is linear in its row of the head, so this is a ridge regression on features
that are computed once.
"""

from collections import defaultdict

import torch
from torch import Tensor

from fairveil.fairness.debias.balance.frames import FrameEncoder, Sentence, introductions
from fairveil.fairness.debias.vocabulary import Vocabulary
from fairveil.models.training.language_model import LanguageModel
from fairveil.text.inflection import article

# Beside the difference between the genders: the weight of keeping their mean, of keeping the logit
# at all other positions, and the ridge as a share of the differences' mean square.
_MEAN_WEIGHT, _ELSEWHERE_WEIGHT, _RIDGE = 0.1, 0.03, 0.3
# Moving all rows changes what the probabilities are divided by, so the solve is repeated.
_ROUNDS = 3


def balance_head(lm: LanguageModel, vocabulary: Vocabulary) -> int:
    """Change the forms' rows of the untied head in place. Return the number of tokens read."""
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


def _features(lm: LanguageModel, sentences: list[Sentence]) -> tuple[Tensor, Tensor]:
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
