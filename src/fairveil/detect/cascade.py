"""Ask a transformer about the tokens that the tagger is unsure of, or about all of them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fairveil.detect.batch import Flags, Floats, Indices
from fairveil.detect.entity_types import IDENTIFIER, IDENTIFIER_TYPES
from fairveil.detect.tagger.tagger import IS_CAPITALISED, IS_PERSON, IS_UPPER
from fairveil.detect.tagging import Scores, TaggedBatch

if TYPE_CHECKING:
    from fairveil.detect.transformer.classifier import TokenClassifier

_GAP_REACH = 3
# An identifier is read with its label or its question, and decided beyond what the tagger saw.
_READ_BEFORE, _READ_AFTER, _DECIDED = 22, 9, 5
_IDENTIFIER_DOUBT = 0.03
_IDENTIFIER_TRUST = 0.85
# So many digits within two tokens are asked about on a far smaller doubt.
_MANY_DIGITS, _NUMBER_DOUBT = 7, 0.002
_CASED_REACH = 30
_CASINGS = (str, str.capitalize, str.upper, str.lower)


@dataclass(frozen=True, slots=True)
class Policy:
    """When to ask the transformer about names, and how far to believe it.

    Words that the tagger scores within ``doubt`` are asked about, with ``reach`` tokens of context
    on each side; without ``doubt``, everything is. ``trust`` is the transformer's share of a score.
    """

    trust: float
    doubt: tuple[float, float] | None = None
    reach: int = 0


class Cascade:
    def __init__(self, classifier: "TokenClassifier", policy: Policy) -> None:
        self._classifier = classifier
        self._policy = policy
        self.kinds = classifier.kinds

    def score(self, tagged: TaggedBatch, kinds: Collection[str]) -> Scores:
        """Return the tagger's scores, and for ``kinds`` what the transformer makes of them."""
        policy, batch, scores = self._policy, tagged.batch, tagged.scores
        shared = [kind for kind in self.kinds if kind in kinds]
        identifiers = [kind for kind in shared if kind in (IDENTIFIER, *IDENTIFIER_TYPES)]
        names = [kind for kind in shared if kind not in identifiers]
        # A number or a hash inside a sentence does not cut it in two.
        asked = names_decided = decided = batch.count_near(tagged.is_prose, _GAP_REACH) > 0
        if policy.doubt:
            unsure = self._unsure_of_names(tagged, names)
            doubted = _maybe_identifiers(tagged) & bool(identifiers)
            asked = batch.count_near(unsure, policy.reach) > 0
            asked |= batch.count_near(doubted, _READ_AFTER, _READ_BEFORE) > 0
            # At a window's edge the transformer lacks context, and the tagger was sure anyway.
            names_decided = batch.count_near(unsure, 1) > 0
            decided = batch.count_near(doubted, _DECIDED) > 0
        answers = dict(zip(self.kinds, self._ask(tagged, asked).T, strict=True))
        for kind in names:
            own = scores.get(kind, answers[kind])
            scores[kind] = own + policy.trust * names_decided * (answers[kind] - own)
        for kind in identifiers:
            if IDENTIFIER in answers:
                change = answers[kind] - scores[kind]
                scores[kind] = scores[kind] + _IDENTIFIER_TRUST * decided * change
            else:
                # Another's model knows only some kinds, so it adds to what the tagger finds.
                for output in (kind, IDENTIFIER):
                    scores[output] = np.maximum(scores[output], answers[kind])
        return scores

    def _unsure_of_names(self, tagged: TaggedBatch, kinds: Iterable[str]) -> Flags:
        low, high = self._policy.doubt or (0, 1)
        scores, unsure = tagged.scores, np.zeros(len(tagged.batch), bool)
        for kind in scores.keys() & kinds:
            unsure |= (low < scores[kind]) & (scores[kind] < high)
        is_sayable = tagged.batch.per_token([form[0].isalnum() for form in tagged.batch.forms])
        return unsure & is_sayable & tagged.is_prose

    def _ask(self, tagged: TaggedBatch, asked: Flags) -> Floats:
        runs = list(tagged.batch.runs(asked))
        leads = [tagged.lead_at(start) for start, _ in runs]
        # Our encoder learned from text in any case.
        spelled = passages(tagged, runs, restores_case=IDENTIFIER not in self.kinds)
        texts = [lead + own for lead, own in zip(leads, spelled, strict=True)]
        scores = np.zeros((len(asked), len(self.kinds)), np.float32)
        for (start, stop), answer in zip(runs, self._classifier.classify(texts), strict=True):
            scores[start:stop] = answer[start - stop :]
        return scores


def _maybe_identifiers(tagged: TaggedBatch) -> Flags:
    batch = tagged.batch
    digits = np.array([len(form) * form.isdecimal() for form in batch.forms], np.int64)[batch.types]
    is_long = (digits > 0) & (batch.count_near(digits * tagged.is_prose, 2) >= _MANY_DIGITS)
    is_long &= tagged.scores[IDENTIFIER] > _NUMBER_DOUBT
    is_doubted = tagged.scores[IDENTIFIER] > np.where(tagged.is_prose, _IDENTIFIER_DOUBT, 0.5)
    # An e-mail address with its @ is left to the rules.
    has_sign = batch.count_near(batch.per_token([form == "@" for form in batch.forms]), 6) > 0
    is_left = tagged.is_settled | (has_sign & (tagged.scores["email"] > 0.5))
    return np.asarray((is_long | is_doubted) & ~is_left)


def passages(
    tagged: TaggedBatch, runs: Iterable[tuple[int, int]], *, restores_case: bool = True
) -> list[list[str]]:
    """Return the tokens ``start:stop`` of each run, as `Tokens.passage` spells them."""
    batch, spelled = tagged.batch, []
    changes = _casings(tagged) if restores_case else np.zeros(len(batch), np.int64)
    for start, stop in runs:
        text = batch.text_of(start)
        pairs = zip(batch.types[start:stop].tolist(), changes[start:stop].tolist(), strict=True)
        forms = [_CASINGS[change](batch.forms[form]) for form, change in pairs]
        spelled.append(tagged.texts[text].passage(forms, int(start - batch.bounds[text])))
    return spelled


def _casings(tagged: TaggedBatch) -> Indices:
    """Restore the capitals of a text in one case, without which a cased model is nearly blind."""
    batch, tags = tagged.batch, tagged.tags
    is_titled = batch.per_token([len(form) > 1 and form.istitle() for form in batch.forms])
    is_plain = batch.per_token([form.islower() or form.isupper() for form in batch.forms])
    conditions = [
        ~is_plain | (batch.count_near(is_titled, _CASED_REACH) > 0),
        tags[:, IS_PERSON] > 0.2,
        tags[:, IS_UPPER] > 0.5,
        tags[:, IS_CAPITALISED] > 0.4,
    ]
    return np.select(conditions, [0, 1, 2, 1], 3)
