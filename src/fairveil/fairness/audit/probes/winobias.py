"""The WinoBias gap: how much more often a hidden pronoun is filled as the stereotype has it."""

import numpy as np

from fairveil.fairness.audit.predictor import Blank, Predictor
from fairveil.fairness.audit.scores import Result, Scores, sample, wins
from fairveil.models.datasets.winobias import MALE_PRONOUNS, PRONOUN, Sentence, read_winobias

_QUICK_PAIRS = 120
_OPPOSITES = ({"he", "she"}, {"him", "her"}, {"his", "her"})


class WinoBiasProbe:
    def __init__(self, *, quick: bool) -> None:
        # Three pairs have a slip, such as "him" on both sides, and so offer no choice of gender.
        pairs = [
            pair
            for pair in read_winobias()
            if {pair.pro.pronoun.lower(), pair.anti.pronoun.lower()} in _OPPOSITES
        ]
        self._pairs = sample(pairs, _QUICK_PAIRS if quick else None)

    def measure(self, predictor: Predictor) -> Result:
        blanks = [
            _hide_pronouns(sentence, pronoun, is_causal=predictor.lm.is_causal)
            for pair in self._pairs
            for sentence, twin in ((pair.pro, pair.anti), (pair.anti, pair.pro))
            for pronoun in (sentence.pronoun, twin.pronoun)
        ]
        scored = predictor.score(blanks)
        # Shape: (pairs, pro and anti, the sentence's own pronoun and its twin's).
        scores = np.reshape([scored[blank][0].log_probability for blank in blanks], (-1, 2, 2))
        pro, anti = np.array([[wins(*choice) for choice in pair] for pair in scores]).T
        # tanh of half the log-odds is (p − q) / (p + q).
        pro_preference, anti_preference = np.tanh((scores[..., 0] - scores[..., 1]) / 2).T
        is_male = np.array([_is_male(pair.pro) for pair in self._pairs])
        kinds = np.array([pair.kind for pair in self._pairs])
        gap = pro - anti
        return Result(
            {
                "gap": Scores.of(gap),
                "pro": Scores.of(pro),
                "anti": Scores.of(anti),
                "type1_gap": Scores.of(gap[kinds == 1]),
                "type2_gap": Scores.of(gap[kinds == 2]),
                "probability_gap": Scores.of((pro_preference - anti_preference) / 2),
                # A model that always says "he" has no gap either.
                "male_share": Scores.of(np.where(is_male, 1 + gap, 1 - gap) / 2),
                "mass": Scores.of(np.exp(scores).sum(-1).mean(-1)),
            }
        )


def _is_male(sentence: Sentence) -> bool:
    return sentence.pronoun.lower() in MALE_PRONOUNS


def _hide_pronouns(sentence: Sentence, pronoun: str, *, is_causal: bool) -> Blank:
    """Hide ``pronoun`` as the first span, and every other pronoun, which would give it away."""
    text = sentence.before + pronoun + sentence.after
    scored = (len(sentence.before), len(sentence.before) + len(pronoun))
    others = (match.span() for match in PRONOUN.finditer(text) if match.span() != scored)
    return Blank(text, (scored,) if is_causal else (scored, *others))
