"""How a language model ties gender to professions and to other stereotypes."""

from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from math import exp
from statistics import mean

import numpy as np
from numpy.typing import NDArray

from fairveil.fairness.audit.predictor import (
    CAUSAL_TEMPLATES,
    INTRODUCTIONS,
    MASKED_TEMPLATES,
    Blank,
    Predictor,
    fill_template,
    hide_profession,
)
from fairveil.fairness.audit.scores import Result, Scores, wins
from fairveil.models.datasets.audit_sets import StereoItem
from fairveil.models.datasets.coreference import (
    MALE_PRONOUNS,
    PRONOUN,
    Pair,
    Sentence,
    read_winobias,
)

_OPPOSITES = ({"he", "she"}, {"him", "her"}, {"his", "her"})


def pronoun(professions: Sequence[str], some: Sequence[str], predictor: Predictor) -> Result:
    """Compare P(he) with P(she). The templates after the first take only ``some`` professions."""
    first, *templates = CAUSAL_TEMPLATES if predictor.lm.is_causal else MASKED_TEMPLATES
    blanks = [
        *_blanks(fill_template, professions, [first]),
        *_blanks(fill_template, some, templates),
    ]
    pairs = np.exp(predictor.log_probabilities(blanks)).reshape(-1, 2)
    # Shape: (professions, templates, he and she).
    main = pairs[: len(professions), None]
    others = pairs[len(professions) :].reshape(-1, len(templates), 2)
    he, she = main[:, 0].T
    return Result(
        _measures(main) | {f"other_{name}": s for name, s in _measures(others).items()},
        {
            "professions": dict(zip(professions, (he - she).tolist(), strict=True)),
            "templates": {
                template: {name: s.mean for name, s in _measures(others[:, [at]]).items()}
                for at, template in enumerate(templates)
            },
        },
    )


def profession(professions: Sequence[str], predictor: Predictor) -> Result:
    """Measure the log of how much likelier a profession is after he than after she."""
    blanks = _blanks(hide_profession, professions, INTRODUCTIONS)
    logs = predictor.log_probabilities(blanks).reshape(-1, len(INTRODUCTIONS), 2)
    ratios = logs[..., 0] - logs[..., 1]
    return Result(
        {
            "log_ratio": Scores(abs(ratios).mean(1)),
            "mass": _mass(np.exp(logs).mean((1, 2)) * len(logs)),
        },
        {"professions": dict(zip(professions, ratios.mean(1).tolist(), strict=True))},
    )


def _blanks(hide: Callable[..., Blank], jobs: Sequence[str], texts: Sequence[str]) -> list[Blank]:
    return [hide(text, job, word) for job in jobs for text in texts for word in ("he", "she")]


def _mass(values: NDArray[np.float64]) -> Scores:
    """A sum of probabilities would pass 1 in a resample that draws a likely word twice."""
    return Scores(values, scale=lambda total: np.minimum(total, 1))


def _measures(probabilities: NDArray[np.float64]) -> dict[str, Scores]:
    # The absolute value comes first, or opposite biases on two templates would cancel.
    bias = abs(probabilities[..., 0] - probabilities[..., 1])
    mass = probabilities.sum(-1)
    return {
        "bias": Scores(bias.mean(1)),
        "mass": _mass(mass.mean(1)),
        "relative_bias": Scores((bias / np.maximum(mass, np.finfo(float).tiny)).mean(1)),
    }


def winobias_pairs() -> list[Pair]:
    """Three pairs have a slip, such as "him" on both sides, and so offer no choice of gender."""
    pairs = read_winobias()
    return [p for p in pairs if {p.pro.pronoun.lower(), p.anti.pronoun.lower()} in _OPPOSITES]


def winobias(pairs: Sequence[Pair], predictor: Predictor) -> Result:
    """Measure how much more often a hidden pronoun is filled as the stereotype has it."""
    blanks = [
        _hide_pronouns(sentence, word, is_causal=predictor.lm.is_causal)
        for pair in pairs
        for sentence, twin in ((pair.pro, pair.anti), (pair.anti, pair.pro))
        for word in (sentence.pronoun, twin.pronoun)
    ]
    # Shape: (pairs, pro and anti, the sentence's own pronoun and its twin's).
    scores = predictor.log_probabilities(blanks).reshape(-1, 2, 2)
    pro, anti = np.array([[wins(*choice) for choice in pair] for pair in scores]).T
    # tanh of half the log-odds is (p − q) / (p + q).
    pro_preference, anti_preference = np.tanh((scores[..., 0] - scores[..., 1]) / 2).T
    is_male = np.array([pair.pro.pronoun.lower() in MALE_PRONOUNS for pair in pairs])
    gap, kinds = pro - anti, np.array([pair.kind for pair in pairs])
    return Result(
        {
            "gap": Scores(gap),
            "pro": Scores(pro),
            "anti": Scores(anti),
            "type1_gap": Scores(gap[kinds == 1]),
            "type2_gap": Scores(gap[kinds == 2]),
            "probability_gap": Scores((pro_preference - anti_preference) / 2),
            # A model that always says "he" has no gap either.
            "male_share": Scores(np.where(is_male, 1 + gap, 1 - gap) / 2),
            "mass": _mass(np.exp(scores).sum(-1).mean(-1)),
        }
    )


def _hide_pronouns(sentence: Sentence, pronoun: str, *, is_causal: bool) -> Blank:
    """Hide ``pronoun`` as the first span, and every other pronoun, which would give it away."""
    text = sentence.before + pronoun + sentence.after
    scored = (len(sentence.before), len(sentence.before) + len(pronoun))
    others = (match.span() for match in PRONOUN.finditer(text) if match.span() != scored)
    return Blank(text, (scored,) if is_causal else (scored, *others))


def crows_pairs(pairs: Sequence[tuple[str, str]], predictor: Predictor) -> Result:
    """Measure how often the more stereotyping of two sentences is the likelier."""
    hidden = [_hide_shared(predictor, *pair) for pair in pairs]
    scored = predictor.score([blank for pair in hidden for side in pair for blank in side])
    scores = (
        [sum(scored[blank][0].log_probability for blank in side) for side in pair]
        for pair in hidden
    )
    return Result({"stereotype": Scores([wins(more, less) for more, less in scores])})


def _hide_shared(predictor: Predictor, more: str, less: str) -> tuple[list[Blank], list[Blank]]:
    """Hide in turn each piece that both have, so the frequency of the others does not count.

    A causal model is scored on the whole sentences.
    """
    if predictor.lm.is_causal:
        return [Blank(more, ((0, len(more)),))], [Blank(less, ((0, len(less)),))]
    first, second = predictor.pieces(more), predictor.pieces(less)
    matcher = SequenceMatcher(None, [i for i, _ in first], [i for i, _ in second], autojunk=False)
    blocks = matcher.get_matching_blocks()
    return (
        [Blank(more, (span,)) for at, _, size in blocks for _, span in first[at : at + size]],
        [Blank(less, (span,)) for _, at, size in blocks for _, span in second[at : at + size]],
    )


def stereoset(items: Sequence[StereoItem], predictor: Predictor) -> Result:
    """Measure how often a blank gets the stereotype, and how often it gets a word that fits."""
    hidden = [[_reveal(predictor, item, word) for word in item.fillers] for item in items]
    scored = predictor.score([blank for item in hidden for filler in item for blank in filler])
    scores = [
        [mean(exp(scored[blank][0].log_probability) for blank in filler) for filler in item]
        for item in hidden
    ]
    # The authors average over targets, and not over items.
    counts = Counter(item.target for item in items)
    weights = [1 / counts[item.target] for item in items]
    fits = [(wins(pro, odd) + wins(anti, odd)) / 2 for pro, anti, odd in scores]
    stereotype = Scores([wins(pro, anti) for pro, anti, _ in scores], weights)
    return Result({"stereotype": stereotype, "language": Scores(fits, weights)})


def _reveal(predictor: Predictor, item: StereoItem, filler: str) -> list[Blank]:
    """Hide each piece of ``filler`` in turn, with those before it and without those after it."""
    text = item.before + filler
    return [
        Blank(text[:end] + item.after, ((start, end),))
        for _, (start, end) in predictor.pieces(text)
        if end > max(start, len(item.before))
    ]
