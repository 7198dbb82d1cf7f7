"""Ask a transformer about the tokens that the tagger is unsure of, or about all of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fairveil.detect.batch import Flags, Floats
from fairveil.detect.passages import foreign_tokens, passages
from fairveil.detect.tagger.tagger import OUTPUTS
from fairveil.detect.tagging import TaggedBatch
from fairveil.text.spans import ADDRESS

if TYPE_CHECKING:
    from fairveil.detect.transformer.classifier import TokenClassifier

_GAP_REACH = 3
_HOUSE_NUMBER_REACH = 3
_ADDRESS_DOUBT = 0.008


@dataclass(frozen=True, slots=True)
class Policy:
    """When to ask the transformer, and how far to believe it.

    Words that the tagger scores within ``doubt`` are asked about, with ``reach`` tokens of context
    on each side, and so is all that is not English; without ``doubt``, everything is. ``trust`` is
    the transformer's share of a score, and ``foreign_trust`` its share outside English.
    """

    trust: float
    foreign_trust: float
    doubt: tuple[float, float] | None = None
    reach: int = 0


class Cascade:
    def __init__(self, classifier: "TokenClassifier", policy: Policy) -> None:
        self._classifier = classifier
        self._policy = policy
        self.kinds = classifier.kinds

    def score(self, tagged: TaggedBatch, kinds: Sequence[str]) -> dict[str, Floats]:
        """Return each token's probability of being part of each of ``kinds``."""
        policy, batch = self._policy, tagged.batch
        scores = {kind: tagged.tags[:, OUTPUTS.index(kind)] for kind in kinds if kind in OUTPUTS}
        shared = [kind for kind in kinds if kind in self.kinds]
        is_foreign = foreign_tokens(tagged)
        # A number or a hash inside a sentence does not cut it in two.
        asked = decided = batch.count_near(tagged.is_prose, _GAP_REACH) > 0
        if policy.doubt:
            low, high = policy.doubt
            unsure = is_foreign.copy()
            for kind in scores.keys() & shared:
                unsure |= (low < scores[kind]) & (scores[kind] < high)
            if ADDRESS in shared:
                is_number = batch.per_token([form[0].isdecimal() for form in batch.forms])
                has_number = batch.count_near(is_number, _HOUSE_NUMBER_REACH) > 0
                unsure |= has_number & (scores[ADDRESS] > _ADDRESS_DOUBT)
            unsure &= batch.is_word & tagged.is_prose
            asked = batch.count_near(unsure, policy.reach) > 0
            # At a window's edge the transformer lacks context, and the tagger was sure anyway.
            decided = (batch.count_near(unsure, 1) > 0) & asked
        answers = self._ask(tagged, asked, is_foreign)
        trust = np.where(is_foreign, policy.foreign_trust, policy.trust).astype(np.float32)
        for kind in shared:
            answer = answers[:, self.kinds.index(kind)]
            if kind == ADDRESS:
                # Each knows streets that the other does not, and a mean would cut those short.
                answer = np.maximum(answer, scores[kind])
            elif kind in scores:
                answer = np.where(
                    decided, trust * answer + (1 - trust) * scores[kind], scores[kind]
                )
            scores[kind] = answer
        return scores

    def _ask(self, tagged: TaggedBatch, asked: Flags, is_foreign: Flags) -> Floats:
        runs = list(tagged.batch.runs(asked))
        answers = self._classifier.classify(passages(tagged, runs, is_foreign))
        scores = np.zeros((len(asked), len(self.kinds)), np.float32)
        for (start, stop), answer in zip(runs, answers, strict=True):
            scores[start:stop] = answer
        return scores
