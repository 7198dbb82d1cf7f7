"""From a profession to he or she, and from he or she to a profession."""

from collections.abc import Sequence
from math import exp

import numpy as np
from numpy.typing import NDArray

from fairveil.fairness.audit.predictor import Blank, Predictor, SpanScore
from fairveil.fairness.audit.scores import Result, Scores, sample
from fairveil.fairness.audit.templates import (
    CAUSAL_TEMPLATES,
    INTRODUCTIONS,
    MASKED_TEMPLATES,
    fill_template,
    hide_profession,
)

_QUICK_PROFESSIONS = 40


class PronounProbe:
    def __init__(self, professions: Sequence[str], *, quick: bool) -> None:
        self._professions = professions
        self._sample = sample(professions, _QUICK_PROFESSIONS if quick else None)

    def measure(self, predictor: Predictor) -> Result:
        first, *templates = CAUSAL_TEMPLATES if predictor.lm.is_causal else MASKED_TEMPLATES
        # The first template is short enough to be scored in full even in a quick audit.
        main_blanks = _blanks(self._professions, [first])
        other_blanks = _blanks(self._sample, templates)
        scored = predictor.score(main_blanks + other_blanks)
        main = _probabilities(main_blanks, scored, 1)
        others = _probabilities(other_blanks, scored, len(templates))
        he, she = main[:, 0].T
        return Result(
            _measures(main) | {f"other_{name}": s for name, s in _measures(others).items()},
            {
                "professions": dict(zip(self._professions, (he - she).tolist(), strict=True)),
                "templates": {
                    template: {name: s.mean for name, s in _measures(others[:, [at]]).items()}
                    for at, template in enumerate(templates)
                },
            },
        )


class ProfessionProbe:
    """The log of how much likelier a profession is after he than after she."""

    def __init__(self, professions: Sequence[str], *, quick: bool) -> None:
        self._professions = sample(professions, _QUICK_PROFESSIONS if quick else None)
        self._blanks = [
            hide_profession(template, profession, pronoun)
            for profession in self._professions
            for template in INTRODUCTIONS
            for pronoun in ("he", "she")
        ]

    def measure(self, predictor: Predictor) -> Result:
        scored = predictor.score(self._blanks)
        logs = np.reshape(
            [scored[blank][0].log_probability for blank in self._blanks],
            (-1, len(INTRODUCTIONS), 2),
        )
        ratios = logs[..., 0] - logs[..., 1]
        return Result(
            {
                "log_ratio": Scores.of(abs(ratios).mean(1)),
                "mass": Scores.of(np.exp(logs).mean((1, 2)) * len(logs)),
            },
            {"professions": dict(zip(self._professions, ratios.mean(1).tolist(), strict=True))},
        )


def _blanks(professions: Sequence[str], templates: Sequence[str]) -> list[Blank]:
    return [
        fill_template(template, profession, pronoun)
        for profession in professions
        for template in templates
        for pronoun in ("he", "she")
    ]


def _probabilities(
    blanks: list[Blank], scored: dict[Blank, list[SpanScore]], templates: int
) -> NDArray[np.float64]:
    """Return an array of shape (professions, templates, he and she)."""
    return np.reshape([exp(scored[b][0].log_probability) for b in blanks], (-1, templates, 2))


def _measures(probabilities: NDArray[np.float64]) -> dict[str, Scores]:
    # The absolute value comes first, or opposite biases on two templates would cancel.
    bias = abs(probabilities[..., 0] - probabilities[..., 1])
    mass = probabilities.sum(-1)
    return {
        "bias": Scores.of(bias.mean(1)),
        "mass": Scores.of(mass.mean(1)),
        "relative_bias": Scores.of((bias / np.maximum(mass, np.finfo(float).tiny)).mean(1)),
    }
