"""Tell the language of a text, by naive Bayes over hashed letter n-grams.

The libraries for this take over a second to load, which is more than `fast` needs for a file.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray

VOUCHED = frozenset("en fr de es it nl pt ru zh".split())
"""The languages in which finding names is trained and measured."""

MODEL_FILE = Path(__file__).with_name("languages.npz")
BUCKETS = 1 << 15
# A cost is -log(probability), stored in one byte.
COST_SCALE = 8

_GRAM_SIZES = (1, 3, 4)
_CHARACTERS_READ = 240
_FEWEST_BYTES = 12
# Names, addresses, paths and identifiers are in no language.
_NOT_WORDS = regex.compile(
    r"(?<!\S)[!-~]*?(?:[@_=\\]|\w[./]\w)[!-~]*|(?<=\W)\p{Lu}\p{Ll}+|[^\p{L}\p{M} ]"
)
# By how much a language must beat the next, and how much more if we would warn of it.
_MARGIN = 3 * COST_SCALE
_UNVOUCHED_COST = 12 * COST_SCALE
_FOREIGN_COST = 5 * COST_SCALE


def identify(texts: Sequence[str]) -> list[str | None]:
    """Return each text's ISO 639-1 code, or None if it is too short or too mixed to tell.

    Only the start of a text is read. A language that is not among the model's 41 is given as the
    nearest that is.
    """
    codes, costs, priors = _model()
    spelled = [words_only(text[:_CHARACTERS_READ]) for text in texts]
    grams, starts = hash_grams("".join(spelled))
    bounds = np.searchsorted(starts, np.cumsum([0, *map(len, spelled)])).tolist()
    found: list[str | None] = []
    for text, start, stop in zip(spelled, bounds, bounds[1:], strict=False):
        if len(text.encode()) - 2 < _FEWEST_BYTES:
            found.append(None)
            continue
        totals = costs.take(grams[start:stop], axis=0).sum(axis=0, dtype=np.int32) + priors
        best, second = totals.argsort()[:2]
        found.append(codes[best] if totals[second] - totals[best] >= _MARGIN else None)
    return found


def words_only(text: str) -> str:
    """Return the words of ``text`` in lower case, with a space before, between and after them."""
    words = _NOT_WORDS.sub(" ", text, concurrent=False).casefold().split()
    return f" {' '.join(words)} "


def hash_grams(words: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the bucket and the offset of each n-gram within a word and its spaces, in order."""
    size = len(words)
    points = np.frombuffer((words + " " * max(_GRAM_SIZES)).encode("utf-32-le"), np.uint32)
    is_letter = points != ord(" ")
    running, is_inside = points[:size], np.ones(size, bool)
    hashes, present = [running], [is_letter[:size]]
    for last in range(1, max(_GRAM_SIZES)):
        running = running * np.uint32(0x01000193) + points[last : last + size]
        if last + 1 in _GRAM_SIZES:
            hashes.append(running)
            present.append(is_inside)
        is_inside = is_inside & is_letter[last : last + size]
    kept = np.column_stack(present)
    mixed = np.column_stack(hashes)[kept] * np.uint32(0x9E3779B1)
    return mixed.astype(np.int64) * BUCKETS >> 32, np.nonzero(kept)[0]


@cache
def _model() -> tuple[list[str], NDArray[np.uint8], NDArray[np.int32]]:
    with np.load(MODEL_FILE) as arrays:
        codes, costs = arrays["codes"].tolist(), arrays["costs"]
    priors = [
        (code != "en") * _FOREIGN_COST + (code not in VOUCHED) * _UNVOUCHED_COST for code in codes
    ]
    return codes, costs, np.array(priors, np.int32)
