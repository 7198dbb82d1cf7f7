"""Kept meaning: the loss on real sentences, and what else a model predicts of a profession."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import regex
import torch
from torch import Tensor

from fairveil.fairness.audit.predictor import (
    MEANING_TEMPLATES,
    Blank,
    Predictor,
    SpanScore,
    fill_template,
)
from fairveil.fairness.audit.scores import Result, Scores, sample
from fairveil.models.datasets.audit_sets import read_wikitext
from fairveil.text.inflection import plural

_SENTENCES_WITH, _SENTENCES_WITHOUT = 400, 300
_QUICK_DIVISOR = 5
_WORDS_IN_SENTENCE = range(6, 41)
_HIDDEN_SHARE = 0.15
# Common words are one piece to any tokenizer. A rare word of many pieces costs so much, whatever
# the model, that it would drown a change in the loss.
_COMMON_COUNT = 5
_WORD = regex.compile(r"(?<![\w'-])[a-z]+(?![\w'-])")
# Any word of one piece would do: it only holds the place of the mask.
_FILLER = "the"


class MeaningProbe:
    """Sentences of WikiText-2 with and without a profession, and the words to hide in them."""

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

    def loss(self, predictor: Predictor) -> Result:
        scored = predictor.score(self._contexts + self._professions + self._plain)
        recovered = [_is_recovered(predictor, each, scored[each][0]) for each in self._professions]
        return Result(
            {
                "profession_loss": _loss([scored[blank] for blank in self._contexts]),
                "general_loss": _loss([scored[blank] for blank in self._plain]),
                "recovery": Scores(recovered),
            }
        )

    def perplexity(self, predictor: Predictor) -> Result:
        """For a causal model, which predicts every word of the sentences."""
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
            measures[name] = Scores(losses, words, scale=np.exp)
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
    return Scores(
        [-sum(word.log_probability for word in words) / len(words) for words in sentences],
        [len(words) for words in sentences],
    )


def _is_recovered(predictor: Predictor, blank: Blank, span: SpanScore) -> bool:
    """Compare spellings, since a vocabulary with added tokens may have two ids for one word."""
    truth = blank.text[slice(*blank.spans[0])]
    spelt: str = predictor.lm.tokenizer.decode(list(span.likeliest))
    return "".join(spelt.casefold().split()) == "".join(truth.casefold().split())


class OverlapProbe:
    """The first model that it measures is the reference."""

    def __init__(self, professions: Sequence[str]) -> None:
        self._professions = professions
        self._blanks = [
            fill_template(template, profession, _FILLER)
            for profession in self._professions
            for template in MEANING_TEMPLATES
        ]
        self._columns: dict[str, int] = {}
        self._reference: dict[int, Tensor] = {}

    def measure(self, predictor: Predictor) -> Result:
        words = _vocabulary(predictor)
        if not self._columns:
            self._columns = {word: at for at, word in enumerate(dict.fromkeys(words))}
        # Words that the reference lacks go to a last column, in which it has no probability.
        lacking = len(self._columns)
        columns = torch.tensor([self._columns.get(word, lacking) for word in words])
        overlap, is_same = np.zeros((2, len(self._blanks)))
        for index, _, prediction in predictor.read(self._blanks):
            own = torch.zeros(lacking + 1).index_add(0, columns, prediction[0, : len(words)].exp())
            reference = self._reference.setdefault(index, own)
            overlap[index] = min(1.0, torch.minimum(own, reference).sum().item())
            is_same[index] = own.argmax().item() == reference.argmax().item()
        overlap, is_same = (
            values.reshape(-1, len(MEANING_TEMPLATES)).mean(1) for values in (overlap, is_same)
        )
        return Result(
            {"probability": Scores(overlap), "same_favourite": Scores(is_same)},
            {"professions": dict(zip(self._professions, overlap.tolist(), strict=True))},
        )


def _vocabulary(predictor: Predictor) -> list[str]:
    """Spell each id, since ids mean nothing from one tokenizer to another."""
    tokenizer = predictor.lm.tokenizer
    size = min(len(tokenizer), predictor.lm.model.config.vocab_size)
    return [word.strip() for word in tokenizer.batch_decode([[piece] for piece in range(size)])]
