"""Draw training samples from every source, each in its share."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import accumulate, chain
from pathlib import Path
from random import Random

from faker import Faker

from fairveil.detect.entity_types import IDENTIFIER, IDENTIFIER_TYPES
from recipes import corpora
from recipes.fillers import OTHER_SCRIPTS, Fillers
from recipes.frames import IdentifierFrames, NameFrames
from recipes.name_lists import read_name_lists
from recipes.samples import ORGANISATION, OTHER, PERSON, PLACE, Sample
from recipes.values import MONTHS
from recipes.weak_labels import with_weak_labels

# Percentages of the samples, roughly. Frames and forms are half as long as the others.
SHARES = {
    "en": "web 6.5, tweets 2.5, fiction 0.6, chats 3, dialogues 1, support 0.8, personal 2.2, "
    "templates 0.7, nicknames 0.8, lower 1.5, requests 0.6, technical 0.7, reviews 0.2, code 1.2, "
    "frames 4, forms 12, texts 11",
    "fr": "news 2.8, reports 0.3, clinical 0.4, old 0.1, requests 0.2, frames 0.5, forms 1.6, "
    "texts 1.3",
    "de": "news 2.4, tweets 0.4, lower 0.9, requests 0.2, frames 0.8, forms 2, texts 1.9",
    "es": "clinical 1.2, lower 1.4, requests 0.2, frames 0.5, forms 1.2, texts 0.9",
    "it": "requests 0.3, frames 0.6, forms 1.2, texts 0.9",
    "nl": "lower 1.3, old 0.3, requests 0.2, frames 0.5, forms 1.2, texts 0.9",
    "pt": "news 2.2, lower 0.15, requests 0.2, frames 0.4, forms 1.2, texts 0.9",
    "ru": "news 2.4, lower 0.15, requests 0.2, frames 0.5, forms 1.3, texts 1",
    "zh": "wikipedia 1.7, traditional 0.5, posts 0.7, linked 1.6, dialogues 0.25, requests 0.2, "
    "frames 0.6, forms 1.1, texts 0.9",
    "pl": "mixed 0.6, requests 0.05, frames 0.05",
    "sv": "news 0.3, requests 0.05, frames 0.05",
    "da": "news 0.35, requests 0.05, frames 0.05",
    "ja": "mixed 0.8, requests 0.05, frames 0.2",
    "ko": "mixed 0.6, requests 0.05, frames 0.07",
    "ar": "wikipedia 0.35, requests 0.1",
    "uk": "frames 0.15",
}
# In a sample that gets other people, this share of the towns and firms changes too.
RARE_PLACES = 0.65
# The share of the samples without any name that is kept.
_PLAIN = 0.25
# These are small, or repeat a few names.
_OFTEN_SUBSTITUTED = "chats dialogues support requests web fiction news".split()
# A long number without a label is harmless in these.
_ALL_LABELLED = "support technical reviews code news wikipedia fiction lower linked".split()
_NAMES = (PERSON, PLACE, ORGANISATION, OTHER)
_WORD = re.compile(r" [a-zà-ÿа-я]+(?= )")
_SOUGHT = frozenset((PERSON, IDENTIFIER, *IDENTIFIER_TYPES, "hospital"))


class Mixture:
    def __init__(self, data: Path, random: Random) -> None:
        self._random = random
        self.names = names = read_name_lists(data / "names")
        usual = {name for name, _ in names.given[0].most_common(2000)}
        self.corpora = corpora.labelled_by_people(data)
        self.fillers = Fillers(names, chain.from_iterable(self.corpora.values()), random)
        self.corpora |= corpora.nameless(data, usual)
        self._forms = IdentifierFrames(self.fillers, random)
        self._frames = {
            "frames": NameFrames(self.fillers, random).draw,
            "forms": self._forms.draw,
            "texts": lambda language: self._reworded(self._forms.draw_text(language)),
        }

    def reseed(self, seed: int) -> Random:
        """Make what is drawn next depend on ``seed`` alone."""
        self._random.seed(seed)
        Faker.seed(seed)
        return self._random

    def stream(
        self, shares: Mapping[str, str] = SHARES, places: float = RARE_PLACES
    ) -> Iterator[Sample]:
        """Yield for ever. ``shares`` gives each language's corpora with their weights."""
        weights = {
            f"{language} {entry.split()[0]}": float(entry.split()[1])
            for language, entries in shares.items()
            for entry in entries.split(", ")
        }
        sources = [self._source(name, places) for name in weights]
        totals = list(accumulate(weights.values()))
        while True:
            yield next(self._random.choices(sources, cum_weights=totals)[0])

    def _source(self, name: str, places: float) -> Iterator[Sample]:
        random, (language, genre) = self._random, name.split()
        while genre in self._frames:
            yield self._frames[genre](language)
        substituted = 0.5 if genre in _OFTEN_SUBSTITUTED else 0.25
        if language in OTHER_SCRIPTS:
            # Names drawn for these would lack their endings, or stand where foreign ones do.
            substituted = {"zh": 0.2, "ru": 0.1}.get(language, 0)
        while True:
            for sample in random.sample(self.corpora[name], len(self.corpora[name])):
                if random.random() < _worth(sample):
                    if genre in ("lower", "requests") and random.random() < 0.4:
                        sample = _capitalised(sample)
                    sample = with_weak_labels(sample, doubts_numbers=genre not in _ALL_LABELLED)
                    if random.random() < substituted:
                        sample = self.fillers.substitute(sample, places)
                    if language in MONTHS:
                        sample = self._forms.refill(sample, 0.7 if genre == "support" else 0.35)
                        sample = self._forms.annotate(sample) if random.random() < 0.08 else sample
                    yield sample

    def _reworded(self, sample: Sample) -> Sample:
        """Drop or swap some plain words, so that a frame is not known by heart."""
        random, share = self._random, self._random.choice((0, 0, 0.06, 0.15))

        def other(word: re.Match[str]) -> str:
            if random.random() >= share:
                return word[0]
            return random.choice(("", " " + self.fillers.met(sample.language, "word")))

        if not share or sample.language == "zh":
            return sample
        parts = sample.parts()
        return sample.with_parts((t if label else _WORD.sub(other, t), label) for t, label in parts)


def _worth(sample: Sample) -> float:
    """What is sought teaches most, and then whatever might be taken for one."""
    labels = {entity.label for entity in sample.entities}
    if labels & _SOUGHT:
        return 1
    if labels.intersection(_NAMES):
        return 0.7
    return max(_PLAIN, 0.45 * bool(re.search(r"\d|\w [A-Z]|^[A-Z]\w+\W*$", sample.text)))


def _capitalised(sample: Sample) -> Sample:
    """Write a sample from a corpus in lower case as it might have been written."""
    if sample.language == "de":
        return sample
    parts = ((text.title() if label in _NAMES else text, label) for text, label in sample.parts())
    cased = sample.with_parts(parts)
    return replace(cased, text=cased.text[0].upper()[0] + cased.text[1:])
