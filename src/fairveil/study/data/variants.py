"""Derive a task's variants from the names found in it. They live in memory only."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from fairveil.fairness.swap.record import swap_record
from fairveil.keys import Key
from fairveil.replace.record import Marked
from fairveil.replace.rewriter import Rewriter
from fairveil.study.data.task import Texts
from fairveil.study.settings import AUGMENTED, ORIGINAL, PUBLISHED
from fairveil.text.spans import apply_edits

SWAPPED = "swapped"
FLIPS = {"names": "pseudonym", "genders": SWAPPED}
"""The variant in which only that changes. Pseudonyms keep a name's gender."""

_KEYLESS = (ORIGINAL, SWAPPED, "token", "numbered", "remove")
_Row = tuple[str, ...]


class Variants:
    """Remembers the rows that it has rewritten, for as long as the seed stays the same."""

    def __init__(self, records: Sequence[Sequence[Marked]], *, scope: str, locale: str) -> None:
        self.records = records
        self._scope = scope
        self._locale = locale
        # Within a record, persons are simply counted.
        self._keyless = (*_KEYLESS, "linked") if scope == "record" else _KEYLESS
        self._seed = 0
        self._known: dict[str, dict[int, _Row]] = {}

    def texts(self, variant: str, seed: int, rows: Iterable[int]) -> Texts:
        if seed != self._seed:
            self._seed = seed
            self._known = {name: self._known.get(name, {}) for name in self._keyless}
        known, change = self._known.setdefault(variant, {}), self._change(variant, seed)
        return [known.get(row) or known.setdefault(row, change(self.records[row])) for row in rows]

    def training_set(self, variant: str, seed: int, rows: list[int]) -> tuple[Texts, list[int]]:
        """Return the texts to train on, and the row whose label each has."""
        if variant != AUGMENTED:
            return self.texts(variant, seed, rows), rows
        # A row with nothing to swap comes twice too, so that no class gains weight.
        return [*self.texts(ORIGINAL, seed, rows), *self.texts(SWAPPED, seed, rows)], rows * 2

    def _change(self, variant: str, seed: int) -> Callable[[Sequence[Marked]], _Row]:
        if variant in (ORIGINAL, SWAPPED):
            return _as_it_is if variant == ORIGINAL else _swapped
        rewriter = Rewriter(
            strategy=variant.removesuffix(PUBLISHED),
            # No variant is ever written, so its key need not be secret.
            key=Key(f"fairveil study, seed {seed}".encode()),
            scope=self._scope,
            locale=self._locale,
            as_published=variant.endswith(PUBLISHED),
        )
        return partial(_rewritten, rewriter)


def _as_it_is(record: Sequence[Marked]) -> _Row:
    return tuple(field.text for field in record)


def _swapped(record: Sequence[Marked]) -> _Row:
    return tuple(field.text for field in swap_record(record))


def _rewritten(rewriter: Rewriter, record: Sequence[Marked]) -> _Row:
    return tuple(map(apply_edits, _as_it_is(record), rewriter.rewrite(record).edits))
