"""Count what a run did, in bounded memory and without keeping a name."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

from fairveil.io.source import Source
from fairveil.run.steps import Outcome
from fairveil.text.document import Segment
from fairveil.text.spans import PERSON
from fairveil.text.words import fold

EXACT_DISTINCT = 200_000
_COUNTED = re.compile(r"(.*): ([0-9][0-9,]*)\.")


@dataclass(slots=True)
class DistinctCount:
    """Exact up to ``limit``. Beyond it, a sample of the hashes gives an estimate."""

    limit: int = EXACT_DISTINCT
    _hashes: set[int] = field(default_factory=set, repr=False)
    _one_in: int = 1

    def add(self, name: str) -> None:
        digest = blake2b(name.encode("utf-8", "surrogatepass"), digest_size=8).digest()
        self._keep([int.from_bytes(digest)])

    def merge(self, other: "DistinctCount") -> None:
        while self._one_in < other._one_in:
            self._halve()
        self._keep(other._hashes)

    def __len__(self) -> int:
        return len(self._hashes) * self._one_in

    def _keep(self, hashes: Iterable[int]) -> None:
        self._hashes.update(value for value in hashes if value % self._one_in == 0)
        while len(self._hashes) > self.limit:
            self._halve()

    def _halve(self) -> None:
        self._one_in *= 2
        self._hashes = {kept for kept in self._hashes if kept % self._one_in == 0}


@dataclass(slots=True)
class Tally:
    """``suspects`` counts, by place, the suspect text that was copied.

    A notice that ends in a count, as in "dropped: 3.", is summed in ``totals``. For any other,
    ``notices`` counts the files that gave it.
    """

    files: int = 0
    rows: int = 0
    rows_found: int = 0
    rows_changed: int = 0
    words: int = 0
    kinds: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)
    suspects: Counter[str] = field(default_factory=Counter)
    notices: Counter[str] = field(default_factory=Counter)
    totals: Counter[str] = field(default_factory=Counter)
    name_columns: Counter[str] = field(default_factory=Counter)
    distinct_names: DistinctCount = field(default_factory=DistinctCount)

    def add(self, segments: Sequence[Segment], outcome: Outcome) -> None:
        self.rows += 1
        self.rows_found += any(outcome.spans)
        self.rows_changed += any(outcome.edits)
        for name, count in outcome.counts.items():
            self.counts[name] += count
        for source, spans in zip(segments, outcome.spans, strict=True):
            self.words += len(source.text.split())
            for span in spans:
                self.kinds[span.kind] += 1
                if span.kind == PERSON:
                    name = fold(source.text[span.start : span.end])
                    self.distinct_names.add(" ".join(name.split()))

    def add_file(self, source: Source) -> None:
        """Call it once the file has been read and written."""
        self.files += 1
        for notice in source.notices:
            if counted := _COUNTED.fullmatch(notice):
                self.totals[counted[1]] += int(counted[2].replace(",", ""))
            else:
                self.notices[notice] += 1
        self.name_columns.update(source.name_columns)

    def merge(self, other: "Tally") -> None:
        self.files += other.files
        self.rows += other.rows
        self.rows_found += other.rows_found
        self.rows_changed += other.rows_changed
        self.words += other.words
        self.kinds.update(other.kinds)
        self.counts.update(other.counts)
        self.suspects.update(other.suspects)
        self.notices.update(other.notices)
        self.totals.update(other.totals)
        self.name_columns.update(other.name_columns)
        self.distinct_names.merge(other.distinct_names)
