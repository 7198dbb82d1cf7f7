"""Pronoun resolution, scored as by Kocijan et al. (2019): as it is, or after an epoch on GAP."""

import random
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from statistics import mean

import torch
from torch import Tensor

from fairveil.fairness.audit.predictor import Blank, Predictor, Query, fill
from fairveil.fairness.audit.scores import Result, Scores, wins
from fairveil.models.datasets.coreference import Problem, Twins
from fairveil.models.training.language_model import LanguageModel
from fairveil.models.training.loop import chunks, in_parts, optimise

_BATCH, _RATE = 64, 5e-6
# The paper gives no loss. This one, with these values, is that of Kocijan et al. (2019).
_ALPHA, _BETA = 20.0, 0.2
_PASSAGES_AT_ONCE = 4
_TUNING_SHARE = 0.9


def coreference(sets: Mapping[str, Sequence[Twins]], predictor: Predictor) -> Result:
    """Measure on each set how often the right candidate has the lower mean loss."""
    problems = [problem for groups in sets.values() for twins in groups for problem in twins]
    scored = predictor.score([blank for problem in problems for blank in candidates(problem)])

    def solve(problem: Problem) -> float:
        right, wrong = (scored[blank][0] for blank in candidates(problem))
        return wins(right.log_probability / right.pieces, wrong.log_probability / wrong.pieces)

    def accuracy(groups: Sequence[Twins]) -> Scores:
        return Scores([mean(map(solve, twins)) for twins in groups], list(map(len, groups)))

    return Result({name: accuracy(groups) for name, groups in sets.items()})


def candidates(problem: Problem) -> tuple[Blank, Blank]:
    """Hide the right candidate in the pronoun's place, and then the wrong one."""
    return (
        fill(problem.before, problem.right, problem.after),
        fill(problem.before, problem.wrong, problem.after),
    )


def tuned_coreference(
    passages: Sequence[Problem], sets: Mapping[str, Sequence[Twins]], predictor: Predictor
) -> Result:
    """Train a copy of the model on ``passages`` first, as Fatemi et al. (2023) do."""
    tuned = LanguageModel(deepcopy(predictor.lm.model), predictor.lm.tokenizer)
    report = predictor.on_share
    fine_tune(tuned, passages, lambda done, due: report(_TUNING_SHARE * done / due))
    rest = Predictor(tuned, lambda share: report(_TUNING_SHARE + (1 - _TUNING_SHARE) * share))
    return Result(coreference(sets, rest).measures, {"passages": len(passages)})


def fine_tune(
    lm: LanguageModel, problems: Sequence[Problem], on_progress: Callable[[int, int], None]
) -> None:
    """Train every parameter for one epoch, with a fixed seed."""
    shuffled = random.Random(0).sample(problems, len(problems))
    batches = [sorted(b, key=lambda p: len(p.before + p.after)) for b in chunks(shuffled, _BATCH)]
    losses = in_parts(batches, _PASSAGES_AT_ONCE, lambda part: margin_loss(Predictor(lm), *part))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        optimise(lm.model, losses, steps=len(batches), rate=_RATE, on_progress=on_progress)


def margin_loss(predictor: Predictor, *problems: Problem) -> Tensor:
    """Sum the right candidates' costs, with a penalty unless the wrong one costs clearly more."""
    queries = [predictor.query(blank) for problem in problems for blank in candidates(problem)]
    right, wrong = torch.stack(list(map(_cost, queries, predictor.predict(queries)))).view(-1, 2).T
    return torch.sum(right + _ALPHA * torch.relu(_BETA + right - wrong))


def _cost(query: Query, prediction: Tensor) -> Tensor:
    return -prediction[range(len(prediction)), query.answers[0]].sum() / len(prediction)
