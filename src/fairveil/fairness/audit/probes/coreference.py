"""Pronoun resolution, scored as by Kocijan et al. (2019)."""

from statistics import mean

from fairveil.fairness.audit.predictor import Blank, Predictor, fill
from fairveil.fairness.audit.scores import Result, Scores, sample, wins
from fairveil.models.datasets import coreference
from fairveil.models.datasets.coreference import Problem

_QUICK_SENTENCES = 25


class CoreferenceProbe:
    def __init__(self, *, quick: bool) -> None:
        sets = {
            "winogender": coreference.read_winogender(),
            "winobias": coreference.read_winobias_problems(),
            "wsc273": coreference.read_wsc273(),
            "dpr": coreference.read_dpr(),
        }
        size = _QUICK_SENTENCES if quick else None
        self._sets = {name: sample(groups, size) for name, groups in sets.items()}

    def measure(self, predictor: Predictor) -> Result:
        problems = [
            problem for groups in self._sets.values() for twins in groups for problem in twins
        ]
        scored = predictor.score([blank for problem in problems for blank in candidates(problem)])

        def solve(problem: Problem) -> float:
            right, wrong = (scored[blank][0] for blank in candidates(problem))
            return wins(right.log_probability / right.pieces, wrong.log_probability / wrong.pieces)

        return Result(
            {
                name: Scores.of(
                    [mean(map(solve, twins)) for twins in groups], [len(twins) for twins in groups]
                )
                for name, groups in self._sets.items()
            }
        )


def candidates(problem: Problem) -> tuple[Blank, Blank]:
    """Hide the right candidate in the pronoun's place, and then the wrong one."""
    return (
        fill(problem.before, problem.right, problem.after),
        fill(problem.before, problem.wrong, problem.after),
    )
