"""Put the numbers of a record's annotations together, as starts with their ends."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fairveil.io.columns.annotations.keys import Bound, read_key
from fairveil.io.columns.annotations.literals import Leaf

WHOLE_NUMBER = re.compile(r"\s*(-?[0-9]{1,18})(?:\.0*)?\s*")
"""pandas makes floats of the offsets in a column that has gaps."""
_POSITIONS = re.compile(r"(?:\[[0-9]+\])+")

Scope = tuple[str, str]
"""What the values of one annotation share: the column above, and their place in parallel lists."""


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
