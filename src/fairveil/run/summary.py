"""Count what a run does, in bounded memory and without keeping a name, and report it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from hashlib import blake2b
from typing import TYPE_CHECKING

from fairveil.detect.language import VOUCHED
from fairveil.detect.profile import ColumnDecision
from fairveil.io.reader import Reader
from fairveil.run.steps import CLASHES, LANGUAGE, REMOVED_BLOCKS, Outcome
from fairveil.run.uniqueness import Combinations, Uniqueness
from fairveil.text.document import Segment
from fairveil.text.spans import PERSON
from fairveil.text.words import fold

if TYPE_CHECKING:
    from fairveil.run.review import Review

# About one short English text in a hundred is taken for another language.
_LEAST_SHARE = 0.03
_MOST_COLUMNS = 500
_TABLES = ("csv", "tsv", "jsonl", "json", "parquet", "xlsx")
_COUNTED = re.compile(r"(.*): ([0-9][0-9,]*)\.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary:
    """Counts, with no text from the data. Only ``left_out`` names files, each with its fault.

    ``kinds`` counts what was found, and ``names`` is its entry for people. ``distinct_names``
    ignores case and accents, and is an estimate above 200,000. ``clashes`` counts stand-ins redrawn
    under dataset scope. ``languages`` has each one's share of the texts, from a sample. With one
    worker, ``seconds`` leaves out loading the models. ``column_kinds`` says how each column was
    treated, and why. ``uniqueness`` has an entry for each table with quasi-identifiers.
    """

    files: int
    rows: int
    rows_with_identifiers: int
    rows_changed: int
    kinds: dict[str, int]
    names: int
    distinct_names: int
    clashes: int
    words: int
    languages: dict[str, float]
    seconds: float
    name_columns: tuple[str, ...]
    notices: tuple[str, ...]
    left_out: tuple[str, ...] = field(default=(), repr=False)
    column_kinds: tuple[ColumnDecision, ...] = ()
    uniqueness: tuple[Uniqueness, ...] = ()


@dataclass(slots=True)
class DistinctCount:
    """Exact up to ``limit``. Beyond it, a sample of the hashes gives an estimate."""

    limit: int = 200_000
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
    """The counts of a run so far.

    A notice that ends in a count, as in "dropped: 3.", is summed in ``totals``. For any other,
    ``notices`` counts the files that gave it. ``digests`` has the hashes of each input and output,
    and ``review`` a sample of the text, if they were asked for.
    """

    files: int = 0
    rows: int = 0
    rows_found: int = 0
    rows_changed: int = 0
    words: int = 0
    kinds: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)
    notices: Counter[str] = field(default_factory=Counter)
    totals: Counter[str] = field(default_factory=Counter)
    name_columns: Counter[str] = field(default_factory=Counter)
    columns: Counter[ColumnDecision] = field(default_factory=Counter)
    outermost: Counter[tuple[str, bool]] = field(default_factory=Counter)
    combinations: Combinations = field(default_factory=Combinations)
    distinct_names: DistinctCount = field(default_factory=DistinctCount)
    left_out: list[str] = field(default_factory=list)
    digests: list[tuple[str, str]] = field(default_factory=list)
    review: "Review | None" = None

    def add(
        self, segments: Sequence[Segment], outcome: Outcome, file: str | None, row: int
    ) -> None:
        self.rows += 1
        self.rows_found += any(outcome.spans)
        self.rows_changed += any(outcome.edits)
        for name, count in outcome.counts.items():
            self.counts[name] += count
        for segment, spans in zip(segments, outcome.spans, strict=True):
            self.words += len(segment.text.split())
            for span in spans:
                self.kinds[span.kind] += 1
                if span.kind == PERSON:
                    name = fold(segment.text[span.start : span.end])
                    self.distinct_names.add(" ".join(name.split()))
        if self.review:
            self.review.add(segments, outcome.spans, outcome.edits, row=row, file=file or "")

    def add_file(self, source: Reader) -> None:
        """Call it once the file has been read and written."""
        self.files += 1
        self.left_out += source.input.left_out
        for notice in source.notices:
            if counted := _COUNTED.fullmatch(notice):
                self.totals[counted[1]] += int(counted[2].replace(",", ""))
            else:
                self.notices[notice] += 1
        self.name_columns.update(source.columns.name_columns)
        if source.layout.get("format") in _TABLES and len(self.outermost) < _MOST_COLUMNS:
            self.outermost.update(source.columns.outermost.items())

    def add_columns(self, decisions: Iterable[ColumnDecision]) -> None:
        if len(self.columns) < _MOST_COLUMNS:
            self.columns.update(decisions)

    def merge(self, other: "Tally") -> None:
        for each in fields(self):
            own, more = getattr(self, each.name), getattr(other, each.name)
            if isinstance(own, int | list | Counter):
                own += more
            elif own is None:
                own = more
            elif more is not None:
                own.merge(more)
            setattr(self, each.name, own)

    def summary(self, seconds: float, *notices: str) -> Summary:
        if self.rows and not self.words:
            notices += ("No text was scanned: check the choice of columns.",)
        return Summary(
            files=self.files,
            rows=self.rows,
            rows_with_identifiers=self.rows_found,
            rows_changed=self.rows_changed,
            kinds=dict(sorted(self.kinds.items())),
            names=self.kinds[PERSON],
            distinct_names=len(self.distinct_names),
            clashes=self.counts[CLASHES],
            words=self.words,
            languages=self.languages(),
            seconds=seconds,
            name_columns=tuple(self.name_columns),
            notices=(*self.all_notices(), *self.combinations.notices(), *notices),
            uniqueness=self.combinations.measured,
        )

    def all_notices(self) -> list[str]:
        """Say what was left out, dropped or renamed."""
        notices = [
            notice if self.files < 2 else f"In {files:,} of the {self.files:,} files: {notice}"
            for notice, files in self.notices.items()
        ]
        removed = "Encoded blocks that could not be scanned, and were removed"
        totals = {**self.totals, removed: self.counts[REMOVED_BLOCKS]}
        notices += [f"{what}: {count:,}." for what, count in totals.items() if count]
        if others := [code for code in self.languages() if code not in VOUCHED]:
            notices.append(
                f"Some text seems to be in a language that fairveil was not trained on "
                f"({', '.join(others)}): more names may be missed there, so review it."
            )
        return notices

    def languages(self) -> dict[str, float]:
        """Return the share of each language that is more than noise, from most to least."""
        counts = {
            name.removeprefix(LANGUAGE): count
            for name, count in self.counts.most_common()
            if name.startswith(LANGUAGE) and count
        }
        shares = {code: count / sum(counts.values()) for code, count in counts.items()}
        return {code: round(share, 2) for code, share in shares.items() if share >= _LEAST_SHARE}
