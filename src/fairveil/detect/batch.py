"""The tokens of many texts in one flat run, so that numpy can work on all of them at once."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from fairveil.text.words import Tokens, fold, normalise

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Indices = NDArray[np.int64]


class Batch:
    """Tokens as indices (``types``) into their distinct ``forms``, which are worked on once.

    The tokens of text ``n`` are ``bounds[n]:bounds[n + 1]``. For each token, ``first`` and
    ``stop`` are the bounds of its text, and ``is_joined`` tells that no blank stands before it.
    """

    def __init__(self, texts: Sequence[Sequence[str]], is_joined: Flags) -> None:
        flat = list(chain.from_iterable(texts))
        numbers = {form: number for number, form in enumerate(dict.fromkeys(flat))}
        self.types: Indices = np.fromiter(map(numbers.__getitem__, flat), np.int64, len(flat))
        self.forms = list(map(normalise, numbers))
        self.folded = list(map(fold, self.forms))
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        self.bounds: Indices = np.concatenate(([0], np.cumsum(lengths)))
        self.first: Indices = np.repeat(self.bounds[:-1], lengths)
        self.stop: Indices = np.repeat(self.bounds[1:], lengths)
        self.is_word = self.per_token([form[0].isalpha() for form in self.forms])
        self.is_joined = is_joined

    @classmethod
    def of(cls, texts: Sequence[Tokens]) -> "Batch":
        starts = np.fromiter(chain.from_iterable(text.starts for text in texts), np.int64)
        ends = np.fromiter(chain.from_iterable(text.ends for text in texts), np.int64)
        batch = cls([text.forms for text in texts], starts == np.roll(ends, 1))
        batch.is_joined[batch.first] = False
        return batch

    def __len__(self) -> int:
        return len(self.types)

    def part(self, start: int, stop: int) -> "Batch":
        """Return these tokens as a batch of their own, in which the texts stay apart."""
        forms = [self.forms[number] for number in self.types[start:stop].tolist()]
        inside = self.bounds[(start < self.bounds) & (self.bounds < start + len(forms))] - start
        texts = [forms[a:b] for a, b in pairwise([0, *inside.tolist(), len(forms)])]
        return Batch(texts, self.is_joined[start:stop])

    def per_token(self, flags: Sequence[bool] | Flags) -> Flags:
        """Spread one flag for each form over the tokens."""
        return np.asarray(flags, dtype=bool)[self.types]

    def runs(self, flags: Flags) -> Iterator[tuple[int, int]]:
        """Yield the bounds of each stretch of flagged tokens within one text."""
        at = np.arange(len(flags))
        opens = flags & ((at == self.first) | ~np.roll(flags, 1))
        closes = flags & ((at == self.stop - 1) | ~np.roll(flags, -1))
        starts, stops = np.flatnonzero(opens), np.flatnonzero(closes) + 1
        return zip(starts.tolist(), stops.tolist(), strict=True)

    def text_of(self, token: int) -> int:
        return int(np.searchsorted(self.bounds, token, side="right")) - 1

    def count_near(self, flags: Flags | Indices, reach: int, ahead: int | None = None) -> Indices:
        """Count the flagged tokens within ``reach`` of each token, in its own text.

        ``ahead`` is the reach towards the end, if that is another.
        """
        totals = np.concatenate(([0], np.cumsum(flags, dtype=np.int64)))
        at = np.arange(len(self))
        after = totals[np.minimum(at + (ahead or reach) + 1, self.stop)]
        return np.asarray(after - totals[np.maximum(at - reach, self.first)])
