"""Ask a transformer about the tokens that the tagger is unsure of, or about all of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fairveil.detect.batch import Flags, Floats, Indices
from fairveil.detect.tagged_text import listed
from fairveil.detect.tagger.tagger import IS_CAPITALISED, IS_PERSON, IS_UPPER, OUTPUTS
from fairveil.detect.tagging import TaggedBatch
from fairveil.languages import topic
from fairveil.text.spans import ADDRESS

if TYPE_CHECKING:
    from fairveil.detect.transformer.classifier import TokenClassifier

_GAP_REACH = 3
_HOUSE_NUMBER_REACH = 3
_ADDRESS_DOUBT = 0.008
_ENGLISH = frozenset(topic("words")["en"]["function_words"].split())
_FOREIGN = listed("function_words") - _ENGLISH
_CASED_REACH = 30
_REACH = 15
_FOREIGN_SHARE = 0.3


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


def foreign_tokens(tagged: TaggedBatch) -> Flags:
    """Flag the stretches where too many of the words are not English."""
    batch = tagged.batch

    def near(flags: Flags | list[bool], reach: int = _REACH) -> Indices:
        return batch.count_near(batch.per_token(flags), reach)

    # Names, acronyms and addresses look strange in any language, so they count for nothing.
    is_lower = [len(form) > 1 and form.islower() for form in batch.forms]
    is_upper = [len(form) > 1 and form.isupper() for form in batch.forms]
    counted = batch.per_token(is_lower) | (batch.per_token(is_upper) & (near(is_lower) == 0))
    counted &= batch.is_word & tagged.is_prose & (tagged.tags[:, IS_PERSON] < 0.5)
    counted &= near([form in "@/" for form in batch.forms], 3) == 0

    # English text quotes these often enough for the lexicon to know them.
    is_quoted = np.array([word in _FOREIGN for word in batch.folded], dtype=bool)
    is_strange = tagged.frequencies.is_unknown | is_quoted
    strange = batch.count_near(counted & batch.per_token(is_strange), _REACH)
    is_foreign = (strange >= 2) & (strange >= _FOREIGN_SHARE * batch.count_near(counted, _REACH))
    is_foreign &= strange > 2 * near([word in _ENGLISH for word in batch.folded])
    other_script = batch.per_token([word[0] > "\u036f" for word in batch.folded]) & batch.is_word
    return np.asarray(is_foreign | other_script)


def passages(
    tagged: TaggedBatch, runs: Iterable[tuple[int, int]], is_foreign: Flags
) -> list[list[str]]:
    """Return the tokens ``start:stop`` of each run, as `Tokens.passage` spells them.

    The tagger restores their casing, without which a cased model is nearly blind.
    """
    batch, tags = tagged.batch, tagged.tags
    is_titled = batch.per_token([len(form) > 1 and form.istitle() for form in batch.forms])
    # In another language, a writer who uses capitals knows better than the tagger.
    is_trusted = is_foreign & (batch.count_near(is_titled, _CASED_REACH) > 0)
    is_lower = batch.per_token([form.islower() for form in batch.forms])
    is_upper = batch.per_token([form.isupper() for form in batch.forms])
    changes = (str, str.capitalize, str.upper, str.lower)
    chosen = np.select(
        [
            ~batch.is_word | ~(is_upper | (is_lower & ~is_trusted)),
            tags[:, IS_PERSON] > 0.2,
            tags[:, IS_UPPER] > 0.5,
            tags[:, IS_CAPITALISED] > 0.4,
        ],
        [0, 1, 2, 1],
        3,
    )
    spelled = []
    for start, stop in runs:
        text = int(np.searchsorted(batch.bounds, start, side="right")) - 1
        pairs = zip(batch.types[start:stop].tolist(), chosen[start:stop].tolist(), strict=True)
        forms = [changes[change](batch.forms[form]) for form, change in pairs]
        spelled.append(tagged.texts[text].passage(forms, int(start - batch.bounds[text])))
    return spelled
