"""Draw training samples from every source, each in its share."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import accumulate, chain
from pathlib import Path
from random import Random

from fairveil.detect.entity_types import IDENTIFIER, IDENTIFIER_TYPES
from recipes import corpora
from recipes.fillers import OTHER_SCRIPTS, Fillers
from recipes.frames import IdentifierFrames, NameFrames
from recipes.name_lists import read_name_lists
from recipes.samples import ORGANISATION, OTHER, PERSON, PLACE, Sample
from recipes.values import MONTHS
from recipes.weak_labels import with_weak_labels

# These are small, or repeat a few names.
_OFTEN_SUBSTITUTED = "chats dialogues support requests web fiction translated news taught".split()
_ALL_LABELLED = ("support", "technical", "reviews", "code")
_NAMES = (PERSON, PLACE, ORGANISATION, OTHER)
_SOUGHT = frozenset((PERSON, IDENTIFIER, *IDENTIFIER_TYPES, "hospital"))


class Mixture:
    def __init__(self, data: Path, work: Path, random: Random) -> None:
        self._random = random
        self.names = names = read_name_lists(data / "names")
        usual = {name for name, _ in names.given[0].most_common(2000)}
        self.corpora = corpora.labelled_by_people(data) | corpora.labelled_by_teacher(data, work)
        self.fillers = Fillers(names, chain.from_iterable(self.corpora.values()), random)
        self.corpora |= corpora.nameless(data, usual)
        self.corpora |= corpora.self_taught(work)
        self._forms = IdentifierFrames(self.fillers, random)
        self._frames = {"frames": NameFrames(self.fillers, random), "forms": self._forms}

    def stream(self, shares: Mapping[str, str], *, plain: float) -> Iterator[Sample]:
        """Yield for ever. ``shares`` gives each language's corpora with their weights.

        A sample without any name is kept with probability ``plain``.
        """
        weights = {
            f"{language} {entry.split()[0]}": float(entry.split()[1])
            for language, entries in shares.items()
            for entry in entries.split(", ")
        }
        sources = [self._source(name, plain) for name in weights]
        totals = list(accumulate(weights.values()))
        while True:
            yield next(self._random.choices(sources, cum_weights=totals)[0])

    def _source(self, name: str, plain: float) -> Iterator[Sample]:
        random, (language, genre) = self._random, name.split()
        while genre in self._frames:
            yield self._frames[genre].draw(language)
        substituted = 0.5 if genre in _OFTEN_SUBSTITUTED else 0.25
        if language in OTHER_SCRIPTS:
            # Names drawn for these would lack their endings, or stand where foreign ones do.
            substituted = {"zh": 0.2, "ru": 0.1}.get(language, 0)
        while True:
            for sample in random.sample(self.corpora[name], len(self.corpora[name])):
                if random.random() < _worth(sample, plain):
                    if genre in ("lower", "requests") and random.random() < 0.4:
                        sample = _capitalised(sample)
                    sample = with_weak_labels(sample, doubts_numbers=genre not in _ALL_LABELLED)
                    if random.random() < substituted:
                        sample = self.fillers.substitute(sample)
                    if language in MONTHS:
                        sample = self._forms.refill(sample, 0.7 if genre == "support" else 0.35)
                        sample = self._forms.annotate(sample) if random.random() < 0.08 else sample
                    yield sample


def _worth(sample: Sample, plain: float) -> float:
    """What is sought teaches most, and then whatever might be taken for one."""
    labels = {entity.label for entity in sample.entities}
    if labels & _SOUGHT:
        return 1
    if labels.intersection(_NAMES):
        return max(plain, 0.7)
    return max(plain, 0.35 * bool(re.search(r"\d|\w [A-Z]|^[A-Z]\w+\W*$", sample.text)))


def _capitalised(sample: Sample) -> Sample:
    """Write a sample from a corpus in lower case as it might have been written."""
    if sample.language == "de":
        return sample
    parts = ((text.title() if label in _NAMES else text, label) for text, label in sample.parts())
    cased = sample.with_parts(parts)
    return replace(cased, text=cased.text[0].upper()[0] + cased.text[1:])
