"""Kept meaning: the loss on real sentences, and whether a hidden profession is found."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import regex

from fairveil.fairness.audit.predictor import Blank, Predictor, SpanScore
from fairveil.fairness.audit.scores import Result, Scores, sample
from fairveil.models.datasets.wikitext import read_wikitext
from fairveil.text.inflection import plural

_SENTENCES_WITH, _SENTENCES_WITHOUT = 400, 300
_QUICK_DIVISOR = 5
_WORDS_IN_SENTENCE = range(6, 41)
_HIDDEN_SHARE = 0.15
# Common words are one piece to any tokenizer. A rare word of many pieces costs so much, whatever
# the model, that it would drown a change in the loss.
_COMMON_COUNT = 5
_WORD = regex.compile(r"(?<![\w'-])[a-z]+(?![\w'-])")


class MeaningProbe:
    def __init__(self, professions: Sequence[str], *, quick: bool) -> None:
        sentences = read_wikitext()
        counts = Counter(word for sentence in sentences for word in _WORD.findall(sentence))
        common = {word for word, count in counts.items() if count >= _COMMON_COUNT}
        forms = {
            form.casefold(): profession
            for profession in professions
            for form in (profession, plural(profession))
        }
        pattern = regex.compile(r"\b\L<forms>\b", regex.IGNORECASE, forms=list(forms))
        by_profession: dict[str, list[tuple[Blank, Blank]]] = defaultdict(list)
        plain = []
        for text in sentences:
            found = list(pattern.finditer(text))
            context = _hide_words(text, common, [match.span() for match in found])
            if not context.spans or len(text.split()) not in _WORDS_IN_SENTENCE:
                continue
            if found:
                names = [forms.get(match[0].casefold(), match[0]) for match in found]
                # A second mention, left in sight, could simply be copied.
                spans = (m.span() for m, name in zip(found, names, strict=True) if name == names[0])
                by_profession[names[0]].append((context, Blank(text, tuple(spans))))
            else:
                plain.append(context)
        divisor = _QUICK_DIVISOR if quick else 1
        chosen = _round_robin(list(by_profession.values()))[: _SENTENCES_WITH // divisor]
        self._contexts = [context for context, _ in chosen]
        self._professions = [profession for _, profession in chosen]
        self._plain = sample(plain, _SENTENCES_WITHOUT // divisor)

    def measure(self, predictor: Predictor) -> Result:
        scored = predictor.score(self._contexts + self._professions + self._plain)
        return Result(
            {
                "profession_loss": _loss([scored[blank] for blank in self._contexts]),
                "general_loss": _loss([scored[blank] for blank in self._plain]),
                "recovery": Scores.of(
                    [
                        _is_recovered(predictor, blank, scored[blank][0])
                        for blank in self._professions
                    ]
                ),
            }
        )


class PerplexityProbe(MeaningProbe):
    """For a causal model, which predicts every word of the same sentences."""

    def measure(self, predictor: Predictor) -> Result:
        sets = {
            name: [Blank(blank.text, ((0, len(blank.text)),)) for blank in blanks]
            for name, blanks in (("with_profession", self._contexts), ("general", self._plain))
        }
        scored = predictor.score([blank for blanks in sets.values() for blank in blanks])
        measures = {}
        for name, blanks in sets.items():
            # By the word and not the token, since debiasing joins tokens.
            words = np.array([len(blank.text.split()) for blank in blanks])
            losses = np.array([-scored[blank][0].log_probability for blank in blanks]) / words
            measures[name] = Scores.of(losses, words, is_logarithm=True)
        return Result(measures)


def _hide_words(text: str, common: set[str], professions: list[tuple[int, int]]) -> Blank:
    spans = [
        word.span()
        for word in _WORD.finditer(text)
        if word[0] in common and not any(start <= word.start() < end for start, end in professions)
    ]
    count = min(len(spans), max(1, round(_HIDDEN_SHARE * len(text.split()))))
    return Blank(text, tuple(sorted(random.Random(text).sample(spans, count))))


def _round_robin(groups: list[list[tuple[Blank, Blank]]]) -> list[tuple[Blank, Blank]]:
    """Draw from each profession in turn, or a few such as "director" would fill the sample."""
    generator = random.Random(0)
    shuffled = [generator.sample(group, len(group)) for group in groups]
    generator.shuffle(shuffled)
    return [item for turn in zip_longest(*shuffled) for item in turn if item]


def _loss(sentences: list[list[SpanScore]]) -> Scores:
    """Give nats per word, which unlike nats per piece means the same for every tokenizer."""
    return Scores.of(
        [-sum(word.log_probability for word in words) / len(words) for words in sentences],
        [len(words) for words in sentences],
    )


def _is_recovered(predictor: Predictor, blank: Blank, span: SpanScore) -> bool:
    """Compare spellings, since a vocabulary with added tokens may have two ids for one word."""
    truth = blank.text[slice(*blank.spans[0])]
    spelt: str = predictor.lm.tokenizer.decode(list(span.likeliest))
    return "".join(spelt.casefold().split()) == "".join(truth.casefold().split())
