"""Pronoun resolution after an epoch on GAP, as in Fatemi et al. (2023)."""

import random
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy

import torch
from torch import Tensor

from fairveil.fairness.audit.predictor import Predictor, Query, log_probability
from fairveil.fairness.audit.probes.coreference import CoreferenceProbe, candidates
from fairveil.fairness.audit.scores import Result, sample
from fairveil.models.datasets.coreference import Problem, read_gap
from fairveil.models.training.language_model import LanguageModel
from fairveil.models.training.loop import optimise

_BATCH, _RATE = 64, 5e-6
# The paper gives no loss. This one, with these values, is that of Kocijan et al. (2019).
_ALPHA, _BETA = 20.0, 0.2
_QUICK_PASSAGES = 16
_PASSAGES_AT_ONCE = 4
_TUNING_SHARE = 0.9


class TunedCoreferenceProbe:
    def __init__(self, *, quick: bool) -> None:
        self._test = CoreferenceProbe(quick=quick)
        self._problems = sample(read_gap(), _QUICK_PASSAGES if quick else None)

    def measure(self, predictor: Predictor) -> Result:
        tuned = LanguageModel(deepcopy(predictor.lm.model), predictor.lm.tokenizer)
        report = predictor.on_share
        fine_tune(tuned, self._problems, lambda done, due: report(_TUNING_SHARE * done / due))
        result = self._test.measure(
            Predictor(tuned, lambda share: report(_TUNING_SHARE + (1 - _TUNING_SHARE) * share))
        )
        return Result(result.measures, {"passages": len(self._problems)})


def fine_tune(
    lm: LanguageModel, problems: Sequence[Problem], on_progress: Callable[[int, int], None]
) -> None:
    """Train every parameter for one epoch, with a fixed seed."""
    predictor = Predictor(lm)
    shuffled = random.Random(0).sample(problems, len(problems))
    batches = [shuffled[start : start + _BATCH] for start in range(0, len(shuffled), _BATCH)]

    def parts(batch: list[Problem]) -> Iterator[Tensor]:
        by_length = sorted(batch, key=lambda problem: len(problem.before + problem.after))
        for start in range(0, len(batch), _PASSAGES_AT_ONCE):
            yield margin_loss(predictor, *by_length[start : start + _PASSAGES_AT_ONCE]) / len(batch)

    losses = map(parts, batches)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        optimise(lm.model, losses, steps=len(batches), rate=_RATE, on_progress=on_progress)


def margin_loss(predictor: Predictor, *problems: Problem) -> Tensor:
    """Sum the right candidates' costs, with a penalty unless the wrong one costs clearly more."""
    queries = [predictor.query(blank) for problem in problems for blank in candidates(problem)]
    right, wrong = torch.stack(list(map(_cost, queries, predictor.predict(queries)))).view(-1, 2).T
    return torch.sum(right + _ALPHA * torch.relu(_BETA + right - wrong))


def _cost(query: Query, prediction: Tensor) -> Tensor:
    return -log_probability(prediction, query.answers[0]) / len(prediction)
