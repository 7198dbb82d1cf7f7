"""Draw training samples from every source, each in its share."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import accumulate, chain
from pathlib import Path
from random import Random

from recipes import corpora
from recipes.fillers import OTHER_SCRIPTS, Fillers
from recipes.frames import Frames
from recipes.name_lists import read_name_lists
from recipes.samples import ADDRESS, NO_PERSON, PERSON, Sample

# These are small, or repeat a few names.
_OFTEN_SUBSTITUTED = ("chats", "dialogues", "requests", "web", "fiction", "translated", "news")


class Mixture:
    def __init__(self, data: Path, work: Path, random: Random) -> None:
        self._random = random
        self.names = names = read_name_lists(data / "names")
        usual = {name for name, _ in names.given[0].most_common(2000)}
        self.corpora = corpora.labelled_by_people(data) | corpora.labelled_by_teacher(data, work)
        self.fillers = Fillers(names, chain.from_iterable(self.corpora.values()), random)
        self.corpora |= corpora.nameless(data, usual)
        self.frames = Frames(self.fillers, random)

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
        while genre == "frames":
            yield self.frames.draw(language)
        substituted = 0.5 if genre in _OFTEN_SUBSTITUTED else 0.25
        if language in OTHER_SCRIPTS:
            # Names drawn for these would lack their endings, or stand where foreign ones do.
            substituted = 0.15 * (language == "zh")
        while True:
            for sample in random.sample(self.corpora[name], len(self.corpora[name])):
                if random.random() < _worth(sample, plain):
                    if genre in ("lower", "requests") and random.random() < 0.4:
                        sample = _capitalised(sample)
                    is_substituted = random.random() < substituted
                    yield self.fillers.substitute(sample) if is_substituted else sample


def _worth(sample: Sample, plain: float) -> float:
    """People teach most, and then whatever might be taken for one."""
    labels = {entity.label for entity in sample.entities}
    if PERSON in labels:
        return 1
    if labels - {NO_PERSON} or re.search(r"\w [A-Z]|^[A-Z]\w+\W*$", sample.text):
        return max(plain, 0.5 if ADDRESS in labels else 0.35)
    return plain


def _capitalised(sample: Sample) -> Sample:
    """Write a sample from a corpus in lower case as it might have been written."""
    if sample.language == "de":
        return sample
    cased = sample.with_parts((t.title() if label else t, label) for t, label in sample.parts())
    return replace(cased, text=cased.text[0].upper()[0] + cased.text[1:])
