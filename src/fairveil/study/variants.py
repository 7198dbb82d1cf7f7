"""Find a task's names once, and derive its variants from them. They live in memory only."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from fairveil.detect.finder import Finder
from fairveil.fairness.swap.record import swap_record
from fairveil.keys import Key
from fairveil.replace.record import Marked
from fairveil.replace.rewriter import Rewriter
from fairveil.run.chunks import chunks
from fairveil.study.config import AUGMENTED, ORIGINAL, PUBLISHED, StudyOptions
from fairveil.study.task import Texts
from fairveil.text.document import Document, Segment
from fairveil.text.encoded import decode
from fairveil.text.spans import Span, apply_edits

Offsets = NDArray[np.int64]
"""For each name: its row, segment, start and end. They hold no text, so they can be stored."""
SWAPPED = "swapped"
FLIPS = {"names": "pseudonym", "genders": SWAPPED}
"""The variant in which only that changes. Pseudonyms keep a name's gender."""

_KEYLESS = (ORIGINAL, SWAPPED, "token", "numbered", "remove")
_Row = tuple[str, ...]


def find_names(
    texts: Texts, finder: Finder, on_rows: Callable[[int, int], None] = lambda *_: None
) -> Offsets:
    records = (Document([Segment("text", text) for text in _decoded(row)]) for row in texts)
    offsets, done = [], 0
    for chunk in chunks(records):
        for row, found in enumerate(finder.find([record.segments for record in chunk]), done):
            offsets += [(row, at, s.start, s.end) for at, spans in enumerate(found) for s in spans]
        done += len(chunk)
        on_rows(done, len(texts))
    return np.array(offsets, np.int64).reshape(-1, 4)


def _decoded(row: Sequence[str]) -> list[str]:
    """Detectors read decoded text. So do all variants, so that they differ only in their names."""
    return [decode(text).text for text in row]


def count_names(records: Sequence[Sequence[Marked]]) -> dict[str, float]:
    names = [[f.text[s.start : s.end] for f in record for s in f.spans] for record in records]
    return {
        "rows": len(records),
        "names": sum(map(len, names)),
        "distinct_names": len({name for row in names for name in row}),
        "share_changed": sum(map(bool, names)) / len(records),
    }


class Variants:
    """Remembers the rows that it has rewritten, for as long as the seed stays the same."""

    def __init__(self, texts: Texts, offsets: Offsets, options: StudyOptions) -> None:
        spans: list[list[list[Span]]] = [[[] for _ in row] for row in texts]
        for row, segment, start, end in offsets.tolist():
            spans[row][segment].append(Span(start, end))
        self.records = [list(map(Marked, _decoded(row), spans[at])) for at, row in enumerate(texts)]
        self._options = options
        # Within a record, persons are simply counted.
        self._keyless = (*_KEYLESS, "linked") if options.scope == "record" else _KEYLESS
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
        if variant == ORIGINAL:
            return _texts
        if variant == SWAPPED:
            return lambda row: tuple(swapped.text for swapped in swap_record(row))
        rewriter = Rewriter(
            strategy=variant.removesuffix(PUBLISHED),
            # No variant is ever written, so its key need not be secret.
            key=Key(f"fairveil study, seed {seed}".encode()),
            scope=self._options.scope,
            locale=self._options.locale,
            as_published=variant.endswith(PUBLISHED),
        )
        return lambda row: tuple(map(apply_edits, _texts(row), rewriter.rewrite(row).edits))


def _texts(record: Sequence[Marked]) -> _Row:
    return tuple(marked.text for marked in record)
