"""Prepare text for a transformer: tell where it is not English, and restore its casing."""

from collections.abc import Iterable

import numpy as np

from fairveil.detect.batch import Flags, Indices
from fairveil.detect.tagged_text import listed
from fairveil.detect.tagger.tagger import IS_CAPITALISED, IS_PERSON, IS_UPPER
from fairveil.detect.tagging import TaggedBatch
from fairveil.languages import topic

_ENGLISH = frozenset(topic("words")["en"]["function_words"].split())
_FOREIGN = listed("function_words") - _ENGLISH
_CASED_REACH = 30
_REACH = 15
_FOREIGN_SHARE = 0.3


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
