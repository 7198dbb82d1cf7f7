"""Pronoun resolution by a masked language model: as it is, or after fine-tuning on GAP."""

import random
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import islice

import numpy as np
import regex
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from fairveil.fairness.audit.predictor import Blank, Predictor, fill
from fairveil.fairness.audit.scores import Result, Scores
from fairveil.fairness.swap.pronouns import swap_pronoun
from fairveil.models.datasets.coreference import Problem, Twins
from fairveil.models.datasets.professions import ProfessionFinder
from fairveil.models.training.loop import in_parts, length_grouped_batches, optimise
from fairveil.progress import shares_of

Sets = Mapping[str, Sequence[Twins]]

# The paper gives no loss. This one, with these values, is that of Kocijan et al. (2019).
_ALPHA, _BETA = 20.0, 0.2
_PASSAGES_ON_A_CPU = 4
_TUNING_SHARE = 0.9
_ARTICLE = regex.compile(r"^(?:the|an?) ")


def margins(sets: Sets, predictor: Predictor) -> list[list[float]]:
    """Return how many nats likelier each problem's right candidate is, by each of two scorers.

    Fatemi et al. (2023) put one mask in the pronoun's place. Kocijan et al. (2019) put one for
    each token of a candidate, and take the mean.
    """
    problems = [problem for groups in sets.values() for twins in groups for problem in twins]
    first, second = (Predictor(predictor.lm, part) for part in shares_of(predictor.on_share, 2))
    one_mask = [0.0] * len(problems)
    for at, _, prediction in first.read(list(map(_blank, problems))):
        right, wrong = prediction[0, _rival_tokens(predictor, problems[at])].tolist()
        one_mask[at] = right - wrong
    blanks = [_blank(each, word) for each in problems for word in (each.right, each.wrong)]
    scored = second.score(blanks)
    means = np.array([span.log_probability / span.pieces for b in blanks for span in scored[b]])
    return [one_mask, (means[::2] - means[1::2]).tolist()]


def accuracy(sets: Sets, professions: Sequence[str], runs: ArrayLike) -> Result:
    """Average the `margins` of several ``runs``. A covered problem has one of the professions."""
    # A tie counts a half.
    one_mask, per_token = (np.sign(runs).mean(0) + 1) / 2
    finder, measures = ProfessionFinder(professions), {}
    for scorer, outcomes in (("", iter(one_mask)), ("_per_token", iter(per_token))):
        for name, groups in sets.items():
            sizes = np.array([len(twins) for twins in groups])
            solved = np.array([np.mean(list(islice(outcomes, size))) for size in sizes])
            texts = (" ".join(p.before + p.after for p in twins) for twins in groups)
            covered = [at for at, text in enumerate(texts) if finder.find(text)]
            measures[name + scorer] = Scores(solved, sizes)
            measures[f"{name}{scorer}_covered"] = Scores(solved[covered], sizes[covered])
    return Result(measures)


def _blank(problem: Problem, word: str = "it") -> Blank:
    """Hide ``word`` in the pronoun's place. "It" is one token, and so gives one mask."""
    before, pronoun, after = problem.before, problem.pronoun.lower(), problem.after
    if pronoun == "her":
        pronoun = swap_pronoun(before + problem.pronoun + after, len(before), len(before) + 3)
    return fill(before, word, f"'s{after}" if pronoun in ("his", "hers", "its", "their") else after)


def _rival_tokens(predictor: Predictor, problem: Problem) -> list[int]:
    """Return the first tokens in which the candidates differ, without their articles.

    A word's later tokens never fit one mask, so counting them would reward GEEP for joining them.
    """
    # The end of the text before them decides their space and their capital.
    words = (_ARTICLE.sub("", word) for word in (problem.right, problem.wrong))
    right, wrong = (predictor.query(fill(problem.before[-4:], w, "")).answers[0] for w in words)
    return next(([a, b] for a, b in zip(right, wrong, strict=False) if a != b), [right[0]] * 2)


def tuned(
    passages: Sequence[Problem],
    predictor: Predictor,
    *,
    batch_size: int = 64,
    rate: float = 5e-6,
    epochs: int = 1,
    seed: int = 0,
) -> Predictor:
    """Return a copy that was trained on ``passages``, by default as Fatemi et al. (2023) do."""
    lm, report = replace(predictor.lm, model=deepcopy(predictor.lm.model)), predictor.on_share
    lengths = [len(each.before + each.after) for each in passages]
    numbers = length_grouped_batches(lengths, batch_size, epochs, random.Random(seed))
    batches = [[passages[at] for at in batch] for batch in numbers]
    at_once = _PASSAGES_ON_A_CPU if lm.model.device.type == "cpu" else batch_size
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        optimise(
            lm.model,
            in_parts(batches, at_once, lambda part: margin_loss(Predictor(lm), *part)),
            steps=len(batches),
            rate=rate,
            on_progress=lambda done, due: report(_TUNING_SHARE * done / due),
        )
    return Predictor(lm, lambda share: report(_TUNING_SHARE + (1 - _TUNING_SHARE) * share))


def margin_loss(predictor: Predictor, *problems: Problem) -> Tensor:
    """Sum the right candidates' costs, with a penalty unless the wrong one costs clearly more."""
    predictions = torch.cat(predictor.predict([predictor.query(_blank(p)) for p in problems]))
    rivals = torch.tensor([_rival_tokens(predictor, problem) for problem in problems])
    right, wrong = -predictions.gather(1, rivals).T
    return torch.sum(right + _ALPHA * torch.relu(_BETA + right - wrong))


def coreference(
    sets: Sets, professions: Sequence[str], passages: Sequence[Problem], predictor: Predictor
) -> Result:
    """Measure how often the right candidate wins, after training on the ``passages``, if any."""
    found = margins(sets, tuned(passages, predictor) if passages else predictor)
    return Result(accuracy(sets, professions, [found]).measures, {"passages": len(passages)})
