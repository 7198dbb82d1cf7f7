"""Ask a transformer about the tokens that the tagger is unsure of, or about all of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fairveil.detect.batch import Batch, Flags, Floats
from fairveil.detect.foreign import foreign_tokens
from fairveil.detect.passages import passages
from fairveil.detect.reading import Reading
from fairveil.detect.tagger.tagger import IS_PERSON

if TYPE_CHECKING:
    from fairveil.detect.transformer.classifier import Classifier


@dataclass(frozen=True, slots=True)
class Policy:
    """When to ask the transformer, and how far to believe it.

    Words that the tagger scores within ``doubt`` are asked about, with ``reach`` tokens of context
    on each side; without ``doubt``, everything is. ``trust`` is the transformer's share of a score.
    """

    trust: float
    doubt: tuple[float, float] | None = None
    reach: int = 0


class Cascade:
    def __init__(self, classifier: "Classifier", policy: Policy) -> None:
        self._classifier = classifier
        self._policy = policy

    def score(self, reading: Reading) -> Floats:
        """Return each token's probability of being part of a name."""
        policy, batch = self._policy, reading.batch
        first_opinion = reading.tags[:, IS_PERSON]
        is_foreign = foreign_tokens(reading)
        if policy.doubt is None:
            asked = decided = reading.is_prose
        else:
            low, high = policy.doubt
            unsure = (low < first_opinion) & (first_opinion < high)
            unsure = (unsure | is_foreign) & batch.is_word & reading.is_prose
            asked = (batch.count_near(unsure, policy.reach) > 0) & reading.is_prose
            # At a window's edge the transformer lacks context, and the tagger was sure anyway.
            decided = (batch.count_near(unsure, 1) > 0) & asked
        second_opinion = self._ask(reading, asked, is_foreign)
        blend = policy.trust * second_opinion + (1 - policy.trust) * first_opinion
        # In another language the tagger may add a name, but its silence means nothing.
        blend = np.where(is_foreign, np.maximum(blend, second_opinion), blend)
        return np.where(decided, blend, first_opinion)

    def _ask(self, reading: Reading, asked: Flags, is_foreign: Flags) -> Floats:
        runs = list(_runs(asked, reading.batch))
        answers = self._classifier.classify(passages(reading, runs, is_foreign))
        opinion = np.zeros(len(asked), np.float32)
        for (start, stop), answer in zip(runs, answers, strict=True):
            opinion[start:stop] = answer[:, 0]
        return opinion


def _runs(flags: Flags, batch: Batch) -> Iterator[tuple[int, int]]:
    """Yield the bounds of each stretch of flagged tokens within one text."""
    at = np.arange(len(flags))
    opens = flags & ((at == batch.first) | ~np.roll(flags, 1))
    closes = flags & ((at == batch.stop - 1) | ~np.roll(flags, -1))
    return zip(np.flatnonzero(opens).tolist(), (np.flatnonzero(closes) + 1).tolist(), strict=True)
