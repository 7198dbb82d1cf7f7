"""Read the values of annotations, put them together, and find the text that they point into."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from fairveil.errors import FairveilError
from fairveil.io.columns.annotations.keys import Bound, is_usual_text, read_key
from fairveil.io.columns.matching import SpanColumn, SpanColumns, without_positions
from fairveil.text.document import Quotes
from fairveil.text.structure.literals import ASCII_JSON, JSON, PYTHON, literal_values
from fairveil.text.structure.values import Cursor, Quoting

WHOLE_NUMBER = re.compile(r"\s*(-?[0-9]{1,18})(?:\.0*)?\s*")
"""pandas makes floats of the offsets in a column that has gaps."""
_POSITIONS = re.compile(r"(?:\[[0-9]+\])+")
_QUOTINGS: dict[Quotes, Quoting] = {"json": JSON, "ascii json": ASCII_JSON, "'": PYTHON}

Scope = tuple[str, str]
"""What the values of one annotation share: the column above, and their place in parallel lists."""


@dataclass(frozen=True, slots=True, eq=False)
class Leaf:
    """A string or number in the field numbered ``field``, spelled by the characters ``at``."""

    field: int
    at: tuple[int, int]
    column: str
    text: str
    quoting: Quotes = ""
    is_number: bool = False


def read_literal(cell: str, column: str, field: int) -> list[Leaf] | None:
    """Return the values of the list or mapping in ``cell``, if it is one."""
    cursor, quotes = Cursor([cell]), {quoting: name for name, quoting in _QUOTINGS.items()}
    with suppress(ValueError):
        values = list(literal_values(cursor, is_ascii=cell.isascii() and "\\u" in cell))
        leaves = [
            Leaf(
                field,
                (each.start, each.start + len(each.spelled)),
                column + each.column,
                each.text,
                quotes.get(each.quoting, ""),
                each.quoting.is_number,
            )
            for each in values
            if not each.is_key
        ]
        return None if cell[cursor.position :].strip() else leaves
    return None


def escaped(text: str, quotes: Quotes) -> str:
    """Return ``text`` as it must be spelled between its quotes."""
    return _QUOTINGS[quotes].escape(text) if quotes else text


@dataclass(frozen=True, slots=True)
class Offsets:
    """The numbers of one annotation. Its strings stand at one of ``scopes``, the nearest first."""

    scopes: tuple[Scope, ...]
    start: Leaf
    end: Leaf | None = None
    length: Leaf | None = None
    stem: str = ""

    def span(self) -> tuple[int, int]:
        """Return the stated offsets. Without an end or a length, the span is empty."""
        start = _value_of(self.start)
        if self.end:
            return start, _value_of(self.end)
        return start, start + (_value_of(self.length) if self.length else 0)


def _value_of(number: Leaf) -> int:
    """Return the value of a leaf that matches `WHOLE_NUMBER`."""
    return int(number.text.partition(".")[0])


def split_column(column: str) -> tuple[str, str, str]:
    """Split "qas[0].answers.text[1]" into "qas[0].answers", "text" and "[1]"."""
    above, _, last = column.rpartition(".")
    cut = last.find("[")
    if cut >= 0 and _POSITIONS.fullmatch(last, cut):
        return above, last[:cut], last[cut:]
    return above, last, ""


def scope_of(leaf: Leaf) -> Scope:
    """Return where a string stands. The label of ``[0, 5, "PER"]`` belongs to that list."""
    above, key, positions = split_column(leaf.column)
    return (_list_of(leaf), "") if positions.count("[") > 1 and key else (above, positions)


def find_offsets(leaves: Iterable[Leaf], span_key: str) -> Iterator[Offsets]:
    """Yield the annotations among ``leaves``, which lie under the key ``span_key``."""
    named: dict[tuple[Scope, str], dict[Bound, Leaf]] = defaultdict(dict)
    lists: dict[str, list[Leaf]] = defaultdict(list)
    for leaf in leaves:
        if WHOLE_NUMBER.fullmatch(leaf.text):
            above, key, positions = split_column(leaf.column)
            meaning = read_key(key)
            if meaning.bound:
                named[(above, positions), meaning.stem][meaning.bound] = leaf
            may_pair = key == span_key or meaning.holds_pairs or positions.count("[") > 1
            is_unnamed = meaning.bound in (None, "offset")
            if positions and may_pair and meaning.counts_characters and is_unnamed:
                lists[_list_of(leaf)].append(leaf)

    for (scope, stem), bounds in named.items():
        start = bounds.get("start")
        if not start and (not scope[1] or "length" in bounds) and (start := bounds.get("offset")):
            lists.pop(_list_of(start), None)
        if start:
            scopes = scope, (scope[0].rpartition(".")[0], "")
            yield Offsets(scopes, start, bounds.get("end"), bounds.get("length"), stem)
    for column, numbers in lists.items():
        # A third number is a class or a score.
        if len(numbers) in (2, 3):
            above, _, positions = split_column(column)
            yield Offsets(((column, ""), (above, positions)), numbers[0], numbers[1])


def _list_of(leaf: Leaf) -> str:
    return leaf.column.rpartition("[")[0] if leaf.column.endswith("]") else ""


class Targets:
    """The strings of one record that lie outside its span columns."""

    def __init__(self, strings: Sequence[Leaf], spans: SpanColumns, record: int) -> None:
        self._spans = spans
        self._record = record
        self._below: dict[str, list[Leaf]] = defaultdict(list)
        for leaf in strings:
            # A list of words is no text, but spaCy's records are pairs of a text and its spans.
            if not leaf.column.endswith("]") or leaf.column.rfind("[") == 0:
                for above in _columns_above(leaf.column):
                    self._below[above].append(leaf)
                    # One paragraph's text is out of sight from another paragraph.
                    if above.endswith("]"):
                        break

    def choose(
        self, span: SpanColumn, column: str, quotes: Sequence[tuple[int, Leaf]], reach: int
    ) -> Leaf | None:
        """Return the text of the annotations at ``column``, or None if it is not being rewritten.

        ``quotes`` are their quotes with the starts, and ``reach`` is their largest offset.
        """
        nearness: dict[Leaf, int] = {}
        for above in _columns_above(column):
            for leaf in self._below.get(above, ()):
                nearness.setdefault(leaf, len(above))

        def count_quoted(leaf: Leaf) -> int:
            return sum(q is not leaf and leaf.text.startswith(q.text, at) for at, q in quotes)

        def nearness_if_usual(leaf: Leaf) -> int:
            return nearness[leaf] if _has_usual_key(leaf.column) else -1

        candidates = list(nearness)
        tests: list[Callable[[Leaf], int]] = [
            count_quoted,
            nearness_if_usual,
            lambda leaf: len(leaf.text) >= reach,
            lambda leaf: " " in leaf.text,
        ]
        if span.text:
            candidates = [leaf for leaf in candidates if self._spans.is_text_of(span, leaf.column)]
            tests.insert(0, nearness.__getitem__)
        elif self._spans.is_text_left_out:
            candidates = [c for c in candidates if _has_usual_key(c.column) or count_quoted(c)]
        for test in tests:
            if len(candidates) > 1:
                best = max(map(test, candidates))
                candidates = [leaf for leaf in candidates if test(leaf) == best]
        if len({leaf.text for leaf in candidates}) > 1:
            # The candidates go unnamed, since keys may be people's names.
            raise FairveilError(
                f"In record {self._record:,}, the offsets of {span.name!r} could point into "
                f"several columns: name the one meant, as in --span-column {span.name}=COLUMN."
            )
        return candidates[0] if candidates else None


def _has_usual_key(column: str) -> bool:
    return is_usual_text(without_positions(column).rpartition(".")[2])


def _columns_above(column: str) -> Iterator[str]:
    while column:
        column = column.rpartition(".")[0]
        yield column
