"""Tell where a text is in a language that the tagger does not know."""

import numpy as np

from fairveil.detect.batch import Flags, Indices
from fairveil.detect.function_words import ENGLISH, FOREIGN
from fairveil.detect.reading import Reading
from fairveil.detect.tagger.tagger import IS_PERSON

_REACH = 15
_FOREIGN_SHARE = 0.3


def foreign_tokens(reading: Reading) -> Flags:
    """Flag the stretches where too many of the words are not English."""
    batch = reading.batch

    def near(flags: Flags | list[bool], reach: int = _REACH) -> Indices:
        return batch.count_near(batch.per_token(flags), reach)

    # Names, acronyms and addresses look strange in any language, so they count for nothing.
    is_lower = [len(form) > 1 and form.islower() for form in batch.forms]
    is_upper = [len(form) > 1 and form.isupper() for form in batch.forms]
    counted = batch.per_token(is_lower) | (batch.per_token(is_upper) & (near(is_lower) == 0))
    counted &= batch.is_word & reading.is_prose & (reading.tags[:, IS_PERSON] < 0.5)
    counted &= near([form in "@/" for form in batch.forms], 3) == 0

    # English text quotes these often enough for the lexicon to know them.
    is_quoted = np.array([word in FOREIGN for word in batch.folded], dtype=bool)
    is_strange = reading.familiarity.is_unknown | is_quoted
    strange = batch.count_near(counted & batch.per_token(is_strange), _REACH)
    is_foreign = (strange >= 2) & (strange >= _FOREIGN_SHARE * batch.count_near(counted, _REACH))
    is_foreign &= strange > 2 * near([word in ENGLISH for word in batch.folded])
    other_script = batch.per_token([word[0] > "\u036f" for word in batch.folded]) & batch.is_word
    return np.asarray(is_foreign | other_script)
