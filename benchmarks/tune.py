"""Show how a detector's settings do on the tuning sets."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Annotated

import typer
from sets import tuning_sets

from fairveil.detect.cascade import Cascade
from fairveil.detect.detectors import Choice, Detector
from fairveil.detect.finder import Finder
from fairveil.detect.tagger.tagger import Tagger
from fairveil.detect.tagger.weights import load_weights
from fairveil.detect.transformer.classifier import TokenClassifier
from fairveil.models.detector.scoring import score

Numbers = Annotated[list[float] | None, typer.Option()]


class RememberingClassifier(TokenClassifier):
    """Reads each passage once, however many settings ask about it."""

    def __init__(self, name):
        super().__init__(name)
        self._answers = {}
        self.tokens_asked = 0

    def classify(self, passages):
        keys = list(map(tuple, passages))
        new = [key for key in dict.fromkeys(keys) if key not in self._answers]
        self._answers.update(zip(new, super().classify(new), strict=True))
        self.tokens_asked += sum(map(len, keys))
        return [self._answers[key] for key in keys]


def main(
    data: Path,
    detector: str = "balanced",
    transformer: str | None = None,
    threshold: Numbers = None,
    trust: Numbers = None,
    low: Numbers = None,
    high: Numbers = None,
    reach: Annotated[list[int] | None, typer.Option()] = None,
) -> None:
    """Try every combination of the repeated options. Cells are recall / precision."""
    sets = tuning_sets(data)
    choice = Choice(detector, transformer)
    preset, tagger = choice.preset, Tagger(load_weights(choice.tagger_file))
    policies, classifier = [None], None
    if base := preset.policy:
        classifier = RememberingClassifier(preset.transformer)
        doubts = base.doubt and product(low or base.doubt[:1], high or base.doubt[1:])
        grid = product(doubts or [None], reach or [base.reach], trust or [base.trust])
        policies = [replace(base, doubt=d, reach=r, trust=t) for d, r, t in grid]
    print("mean F1 / recall", *(f"{title:^13}" for title in sets), "tokens asked", sep=" | ")
    for policy, cut in product(policies, threshold or [preset.threshold]):
        finder = Finder(Detector(tagger, policy and Cascade(classifier, policy), cut))
        asked = -classifier.tokens_asked if classifier else 0
        scores = [score(s.examples, finder.find_in_texts(s.texts)) for s in sets.values()]
        asked += classifier.tokens_asked if classifier else 0
        cells = [f"{result.recall:.3f} / {result.precision:.3f}" for result in scores]
        settings = f"threshold {cut} {policy or ''}"
        means = f"{mean(s.f1 for s in scores):.4f} / {mean(s.recall for s in scores):.4f}"
        print(means, *cells, asked, settings, sep=" | ", flush=True)


if __name__ == "__main__":
    typer.run(main)
