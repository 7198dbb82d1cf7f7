"""Hand out a batch's flat arrays one text at a time, for the rules to work on."""

import numpy as np

from fairveil.detect.batch import Batch, Floats, Indices
from fairveil.detect.marks import Marks, Usage
from fairveil.detect.reading import Reading
from fairveil.detect.tagger.tagger import OUTPUTS

_WEAK = 0.6
_DELIMITERS = frozenset("\"'`/\\|=<>")
_OTHER_ENTITIES = [OUTPUTS.index(kind) for kind in ("place", "organisation", "address")]
_LIKELY = 0.5


class Evidence:
    """Scores tempered and cut at the threshold, and how English uses each word."""

    def __init__(self, reading: Reading, scores: Floats, threshold: float) -> None:
        batch, known = reading.batch, reading.familiarity
        usage = np.select(
            [known.is_frequent, known.is_ordinary, known.is_unknown],
            [Usage.FREQUENT, Usage.ORDINARY, Usage.UNKNOWN],
            Usage.PROPER,
        )
        scores = temper_outliers(scores * (reading.is_prose & batch.is_word), batch, threshold)
        delimited = _delimited_names(reading)
        scores[delimited] = np.maximum(scores[delimited], _WEAK)
        names = np.flatnonzero(scores > threshold)
        self._texts = reading.texts
        self._bounds = batch.bounds.tolist()
        self._folded = np.array(batch.folded, dtype=object)[batch.types].tolist()
        self._scores = scores.tolist()
        self._usage = usage[batch.types].tolist()
        self._names = (names - batch.first[names]).tolist()
        self._name_bounds = np.searchsorted(names, batch.bounds).tolist()

    def has_names(self, first_text: int, stop_text: int) -> bool:
        return bool(self._name_bounds[stop_text] > self._name_bounds[first_text])

    def marks(self, text: int) -> Marks:
        own = slice(self._bounds[text], self._bounds[text + 1])
        names = set(self._names[self._name_bounds[text] : self._name_bounds[text + 1]])
        return Marks(
            self._texts[text], self._folded[own], self._scores[own], self._usage[own], names
        )


def _delimited_names(reading: Reading) -> Indices:
    """Return the tokens of each usual given name and surname that fill a string or a path's part.

    The models learned from code, in which "John Smith" is mostly an example, that it names nobody.
    """
    batch, known = reading.batch, reading.familiarity
    fits = batch.per_token([form.istitle() for form in batch.forms]) & reading.is_prose
    fits &= batch.per_token(known.is_usual_name & ~known.is_frequent)
    fits &= reading.tags[:, _OTHER_ENTITIES].sum(axis=1) < _LIKELY
    is_given = fits & batch.per_token(known.is_given_name)
    is_delimiter = batch.per_token([form in _DELIMITERS for form in batch.forms])
    at = 1 + np.flatnonzero(is_delimiter[:-3] & is_given[1:-2] & fits[2:-1] & is_delimiter[3:])
    at = at[batch.first[at - 1] == batch.first[at + 2]]
    return np.concatenate([at, at + 1])


def temper_outliers(scores: Floats, batch: Batch, threshold: float) -> Floats:
    """Lower a weak find to the mean score of the same spelling in its text.

    Every find is repeated through its record, so one slip on a frequent word would spread.
    """
    is_weak = (scores > threshold) & (scores < _WEAK)
    at = np.flatnonzero(np.isin(batch.types, batch.types[is_weak]))
    _, group = np.unique(batch.first[at] * len(batch.forms) + batch.types[at], return_inverse=True)
    mean = (np.bincount(group, scores[at]) / np.bincount(group))[group]
    tempered = scores.copy()
    tempered[at] = np.where(is_weak[at], np.minimum(scores[at], mean), scores[at])
    return tempered
