"""What the tagger knows of a word before it sees any context. Words are stored as hashes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairveil.detect.batch import Flags, Floats, Indices

MAX_LETTERS = 22
COUNT_COLUMNS = ("given", "surname", "lower", "capitalised", "upper")
# The same for the other languages: uses in running text, in name lists and in labelled text.
FOREIGN_COLUMNS = (
    "lower",
    "capitalised",
    "noun",
    "frequency",
    "given",
    "surname",
    "person",
    "other",
)
# A count is stored as round(STEPS_PER_DOUBLING * log2(1 + count)).
STEPS_PER_DOUBLING = 2

_LOWER_CASE = COUNT_COLUMNS.index("lower")
# As log2 of a count: 128 uses in the lexicon's text, and 2,048 people.
_FREQUENT = 7
_SOME_BEARERS, _MANY_BEARERS = 7, 11

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_PLACE_VALUES = np.cumprod(np.full(MAX_LETTERS, _GOLDEN, dtype=np.uint64))


def code_points(words: Sequence[str]) -> NDArray[np.uint32]:
    """Return an array of shape (words, `MAX_LETTERS`), filled with zeros."""
    return np.array(words, dtype=f"U{MAX_LETTERS}").view(np.uint32).reshape(-1, MAX_LETTERS)


def word_keys(codes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """Hash each row of `code_points`."""
    mixed = codes.astype(np.uint64) @ _PLACE_VALUES
    return np.asarray((mixed ^ mixed >> np.uint64(29)) * _GOLDEN >> np.uint64(32), np.uint32)


@dataclass(frozen=True, slots=True)
class WordTable:
    """Rows of ``values`` under sorted ``keys``. One more row, the last, is for unknown words."""

    keys: NDArray[np.uint32]
    values: NDArray[Any]

    @classmethod
    def build(cls, words: Sequence[str], values: NDArray[Any]) -> "WordTable":
        """Give each word its row of ``values``, and unknown words zeros."""
        keys, kept = np.unique(word_keys(code_points(words)), return_index=True)
        return cls(keys, np.concatenate([values[kept], np.zeros_like(values[:1])]))

    def rows(self, keys: NDArray[np.uint32]) -> Indices:
        at = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where(self.keys[at] == keys, at, len(self.keys))

    def look_up(self, keys: NDArray[np.uint32]) -> NDArray[Any]:
        return self.values[self.rows(keys)]


@dataclass(frozen=True, slots=True)
class Lexicon:
    """Each word's `COUNT_COLUMNS` and `FOREIGN_COLUMNS`, and three vectors.

    Two sum up its neighbours in English, in lower case and capitalised. ``meaning`` comes from the
    encoder's embeddings, in which a word lies near its translations.
    """

    counts: WordTable
    lower_usage: WordTable
    capital_usage: WordTable
    foreign_counts: WordTable
    meaning: WordTable


@dataclass(frozen=True, slots=True)
class WordFrequencies:
    """What the counts say about each of a list of words, as log2(1 + count) for each column."""

    log_counts: Floats

    @classmethod
    def of(cls, folded: Sequence[str], lexicon: Lexicon) -> "WordFrequencies":
        steps = lexicon.counts.look_up(word_keys(code_points(folded)))
        return cls(np.divide(steps, STEPS_PER_DOUBLING, dtype=np.float32))

    @property
    def is_ordinary(self) -> Flags:
        """Words that English also writes in lower case: "will" and "bush", but not "smith"."""
        _, _, lower, capitalised, _ = self.log_counts.T
        return np.asarray((lower >= 2) & (lower >= capitalised - 5))

    @property
    def is_frequent(self) -> Flags:
        """Ordinary words that any text may hold: "will" and "mark", but not "bush"."""
        return np.asarray(self.is_ordinary & (self.log_counts[:, _LOWER_CASE] >= _FREQUENT))

    @property
    def is_usual_name(self) -> Flags:
        return np.asarray(self.log_counts[:, :_LOWER_CASE].max(axis=1) >= _MANY_BEARERS)

    @property
    def is_given_name(self) -> Flags:
        return np.asarray(self.log_counts[:, 0] >= _SOME_BEARERS)

    @property
    def is_unknown(self) -> Flags:
        """Words that are neither usual in English text nor a usual name."""
        _, _, lower, capitalised, upper = self.log_counts.T
        is_name = self.is_usual_name | (np.maximum(capitalised, upper) >= 4)
        return np.asarray((lower < 3) & ~is_name)
