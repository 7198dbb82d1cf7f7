"""Turn tokens into the network's inputs. Training and tagging share this, so they agree."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fairveil.detect.batch import Batch, Floats, Indices
from fairveil.detect.tagger.lexicon import (
    COUNT_COLUMNS,
    FOREIGN_COLUMNS,
    Lexicon,
    code_points,
    word_keys,
)

USAGE_WIDTH = 32
MEANING_WIDTH = 24
USAGE_SCALE = 32
# Each count enters as a level and as three soft thresholds.
COUNT_WIDTH = 4 * len(COUNT_COLUMNS)
FOREIGN_WIDTH = 2 * len(FOREIGN_COLUMNS) + MEANING_WIDTH

LOWER, CAPITALISED, UPPER, INITIAL, LETTER, MIXED, CASELESS, MARK, BREAK, NUMBER = range(10)
_MOST_DIGITS = 12
SHAPES = NUMBER + _MOST_DIGITS
CASINGS = 6
# Each casing, for a token after a blank and for one that touches the token before it.
CONTEXTS = 2 * CASINGS

_GRAM_SIZES = (2, 3, 4, 5)
_CASING_REACH = 20


@dataclass(frozen=True, slots=True)
class Features:
    """One row for each distinct form of a batch, apart from each token's ``context``."""

    keys: NDArray[np.uint32]
    grams: Indices  # the letter n-grams of all forms in one run
    gram_counts: Indices
    shapes: Indices
    counts: Floats
    usage: Floats
    foreign: Floats
    context: Indices


def extract(batch: Batch, lexicon: Lexicon, gram_buckets: int) -> Features:
    keys = word_keys(code_points(batch.folded))
    shapes = np.fromiter(map(_shape, batch.forms), np.int64, len(batch.forms))
    steps = lexicon.counts.look_up(keys).astype(np.float32)
    counts = np.hstack([steps / 16, *(np.clip((steps - low) / 4, 0, 1) for low in (0, 6, 14))])
    usage = np.hstack([lexicon.lower_usage.look_up(keys), lexicon.capital_usage.look_up(keys)])
    steps = lexicon.foreign_counts.look_up(keys).astype(np.float32)
    meaning = np.divide(lexicon.meaning.look_up(keys), USAGE_SCALE, dtype=np.float32)
    return Features(
        keys,
        *_grams(batch.folded, gram_buckets),
        shapes,
        counts,
        np.divide(usage, USAGE_SCALE, dtype=np.float32),
        np.hstack([steps / 16, np.minimum(steps / 4, 1), meaning]),
        _casing(batch, shapes[batch.types]) + CASINGS * batch.is_joined,
    )


def _shape(form: str) -> int:
    if not form[0].isalpha():
        if form[0].isdigit():
            return NUMBER + min(len(form), _MOST_DIGITS) - 1
        return BREAK if form == "\n" else MARK
    if form.islower():
        return LOWER if len(form) > 1 else LETTER
    if form.isupper():
        return UPPER if len(form) > 1 else INITIAL
    if form.istitle():
        return CAPITALISED
    return MIXED if form[0].isupper() else CASELESS


def _grams(words: list[str], buckets: int) -> tuple[Indices, Indices]:
    """Hash every n-gram of each word between its boundary marks; return them and their counts."""
    codes = code_points([f"<{word}>" for word in words])
    hashes, present = [], []
    running = codes
    for size in _GRAM_SIZES:
        last = codes[:, size - 1 :]
        running = running[:, :-1] * np.uint32(0x01000193) + last
        hashes.append(running * np.uint32(0x9E3779B1))
        present.append(last != 0)
    mask = np.hstack(present)
    return np.hstack(hashes)[mask].astype(np.int64) * buckets >> 32, mask.sum(axis=1)


def _casing(batch: Batch, shapes: Indices) -> Indices:
    """Say how much the capitals around each token can be trusted, as one of `CASINGS`."""
    lower, capitalised, upper = (
        batch.count_near(shapes == shape, _CASING_REACH) for shape in (LOWER, CAPITALISED, UPPER)
    )
    return np.select(
        [
            (lower == 0) & (capitalised == 0),
            (capitalised == 0) & (upper == 0),
            lower == 0,
            capitalised <= 1,
            capitalised + upper > lower,
        ],
        range(CASINGS - 1),
        CASINGS - 1,
    )
