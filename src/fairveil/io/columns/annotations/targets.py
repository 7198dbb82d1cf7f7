"""Work out which string of a record its annotations point into."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from fairveil.errors import FairveilError
from fairveil.io.columns.annotations.keys import is_usual_text
from fairveil.io.columns.annotations.literals import Leaf
from fairveil.io.columns.annotations.span_columns import SpanColumn, SpanColumns, without_positions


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
