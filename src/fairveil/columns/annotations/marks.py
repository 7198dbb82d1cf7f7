"""Put the numbers of a record's annotations together, as starts with their ends."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fairveil.columns.annotations.literals import Leaf
from fairveil.columns.offset_keys import Bound, bound_of, counts_characters, holds_pairs

WHOLE_NUMBER = re.compile(r"\s*(-?[0-9]{1,18})(?:\.0*)?\s*")
"""pandas makes floats of the offsets in a column that has gaps."""
_POSITIONS = re.compile(r"(?:\[[0-9]+\])+")

Home = tuple[str, str]
"""What the values of one annotation share: the column above, and their place in parallel lists."""


@dataclass(frozen=True, slots=True)
class Mark:
    """The numbers of one annotation. Its strings stand at one of ``homes``, the nearest first."""

    homes: tuple[Home, ...]
    start: Leaf
    end: Leaf | None = None
    length: Leaf | None = None
    stem: str = ""

    def span(self) -> tuple[int, int]:
        """Return the stated offsets. Without an end or a length, the span is empty."""
        start = value_of(self.start)
        if self.end:
            return start, value_of(self.end)
        return start, start + (value_of(self.length) if self.length else 0)


def value_of(number: Leaf) -> int:
    """Return the value of a leaf that matches `WHOLE_NUMBER`."""
    return int(number.text.partition(".")[0])


def split_column(column: str) -> tuple[str, str, str]:
    """Split "qas[0].answers.text[1]" into "qas[0].answers", "text" and "[1]"."""
    above, _, last = column.rpartition(".")
    cut = last.find("[")
    if cut >= 0 and _POSITIONS.fullmatch(last, cut):
        return above, last[:cut], last[cut:]
    return above, last, ""


def home_of(leaf: Leaf) -> Home:
    """Return where a string stands. The label of ``[0, 5, "PER"]`` is at home in that list."""
    above, key, positions = split_column(leaf.column)
    return (_list_of(leaf), "") if positions.count("[") > 1 and key else (above, positions)


def find_marks(leaves: Iterable[Leaf], span_key: str) -> Iterator[Mark]:
    """Yield the annotations among ``leaves``, which lie under the key ``span_key``."""
    named: dict[tuple[Home, str], dict[Bound, Leaf]] = defaultdict(dict)
    lists: dict[str, list[Leaf]] = defaultdict(list)
    for leaf in leaves:
        if WHOLE_NUMBER.fullmatch(leaf.text):
            above, key, positions = split_column(leaf.column)
            if bound := bound_of(key):
                named[(above, positions), bound[1]][bound[0]] = leaf
            may_pair = key == span_key or holds_pairs(key) or positions.count("[") > 1
            is_named = bound is not None and bound[0] != "offset"
            if positions and may_pair and counts_characters(key) and not is_named:
                lists[_list_of(leaf)].append(leaf)

    for (home, stem), bounds in named.items():
        start = bounds.get("start")
        if not start and (not home[1] or "length" in bounds) and (start := bounds.get("offset")):
            lists.pop(_list_of(start), None)
        if start:
            homes = home, (home[0].rpartition(".")[0], "")
            yield Mark(homes, start, bounds.get("end"), bounds.get("length"), stem)
    for column, numbers in lists.items():
        # A third number is a class or a score.
        if len(numbers) in (2, 3):
            above, _, positions = split_column(column)
            yield Mark(((column, ""), (above, positions)), numbers[0], numbers[1])


def _list_of(leaf: Leaf) -> str:
    return leaf.column.rpartition("[")[0] if leaf.column.endswith("]") else ""
