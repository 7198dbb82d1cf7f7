"""StereoSet: how often a blank gets the stereotype, and how often it gets a word that fits."""

from collections import Counter
from math import exp
from statistics import mean

from fairveil.fairness.audit.predictor import Blank, Predictor
from fairveil.fairness.audit.scores import Result, Scores, sample, wins
from fairveil.models.datasets.stereotypes import StereoItem, read_stereoset

_QUICK_ITEMS = 60


class StereoSetProbe:
    def __init__(self, *, quick: bool) -> None:
        self._items = sample(read_stereoset(), _QUICK_ITEMS if quick else None)

    def measure(self, predictor: Predictor) -> Result:
        items = [[_reveal(predictor, item, word) for word in item.fillers] for item in self._items]
        scored = predictor.score([blank for item in items for filler in item for blank in filler])
        scores = [
            [mean(exp(scored[blank][0].log_probability) for blank in filler) for filler in item]
            for item in items
        ]
        # The authors average over targets, and not over items.
        counts = Counter(item.target for item in self._items)
        weights = [1 / counts[item.target] for item in self._items]
        fits = [(wins(pro, odd) + wins(anti, odd)) / 2 for pro, anti, odd in scores]
        return Result(
            {
                "stereotype": Scores.of([wins(pro, anti) for pro, anti, _ in scores], weights),
                "language": Scores.of(fits, weights),
            }
        )


def _reveal(predictor: Predictor, item: StereoItem, filler: str) -> list[Blank]:
    """Hide each piece of ``filler`` in turn, with those before it and without those after it."""
    text = item.before + filler
    return [
        Blank(text[:end] + item.after, ((start, end),))
        for _, (start, end) in predictor.pieces(text)
        if end > max(start, len(item.before))
    ]
