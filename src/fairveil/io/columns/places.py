"""Tell from their columns which segments belong together, as a name and its value do."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from fairveil.io.columns.label_words import label_words, meanings_of

# How MongoDB, DynamoDB, Firestore, Avro and XML converters wrap a value in its type.
_TYPE_KEY = re.compile(
    r"\$\w+|[SNML]|SS|NS|(?:string|integer|timestamp)Value|string|[#_]text|@value"
)
_POSITION = re.compile(r"\[[0-9]+\]")
# An object with more names than this is no pair, and must not take quadratic time.
_MOST_NAMES = 4


class Place(NamedTuple):
    """The messages of a chat share a ``series``, and a name and its value a ``parent``."""

    column: str
    path: str
    """The column without its positions in lists."""
    series: str
    parent: str
    is_name: bool = False
    is_value: bool = False
    heads: tuple[str, str] | None = None
    """For "table.columns[2]", the table and the position."""
    cell: tuple[str, str, str] | None = None
    """For "table.data[7][2]", the table, the row and the position."""


@lru_cache(maxsize=4096)
def place_of(column: str) -> Place:
    parent, _, key = ".".join(telling_keys(column.split(".")) or [column]).rpartition(".")
    path = _POSITION.sub("", column)
    place = Place(column, path, path, parent)
    *rows, at = _POSITION.findall(key) or [""]
    if at and (rows or key == at):
        # As in [["Surname", "Okafor"], ["City", "Lagos"]].
        row, cell = column.removesuffix(at) + "[]", (parent, "".join(rows), at)
        return place._replace(parent=row, is_name=at == "[0]", is_value=at == "[1]", cell=cell)
    if at and is_header(key):
        return place._replace(heads=(parent, at))
    words = label_words(key)
    meanings = meanings_of("".join(words))
    # "field_name" and "field_value" are a pair, but "first_name" and "order_value" are none.
    if len(words) == 2 and "pair_name" in meanings_of(words[0]):
        meanings |= meanings_of(words[1]) & {"pair_name", "pair_value"}
    if "speaker" in meanings:
        place = place._replace(series=_POSITION.sub("", parent) + ".speaker")
    return place._replace(is_name="pair_name" in meanings, is_value="pair_value" in meanings)


def telling_keys(path: Sequence[str]) -> list[str]:
    """Leave out type wrappers, and keys such as "0", which are row numbers in pandas' JSON."""
    keys = [key for key in path if any(map(str.isalpha, key))]
    return keys[:1] + [key for key in keys[1:] if not _TYPE_KEY.fullmatch(key.partition("[")[0])]


def is_header(key: str) -> bool:
    """Tell whether a list under ``key`` may be the headings of the rows beside it."""
    return "header" in meanings_of("".join(label_words(key)))


def is_chat(keys: Iterable[str]) -> bool:
    """Tell from the key above a list, and those in an element, whether it is a chat's messages."""
    words = (word for key in keys for word in label_words(key)[-1:])
    return any(meanings_of(word) & {"chat", "conversation"} for word in words)


def names_and_values(
    places: Sequence[Place], are_headings: Callable[[Iterable[int]], bool]
) -> Iterator[tuple[int, int]]:
    """Yield the number of each segment that may be a label, with that of a value that it labels.

    ``are_headings`` tells whether the segments with the given numbers are a table's header.
    """
    if not any(place.is_value or place.cell for place in places):
        return
    in_tables = dict(_cells_and_headings(places, are_headings))
    yield from ((heading, cell) for cell, heading in in_tables.items())
    objects: dict[str, list[dict[str, int]]] = defaultdict(lambda: [{}])
    for at, place in enumerate(places):
        # A column that comes again is the next row's.
        if place.column in objects[place.parent][-1]:
            objects[place.parent].append({})
        if at not in in_tables:
            objects[place.parent][-1][place.column] = at
    for parent, rows in objects.items():
        for numbers in (row.values() for row in rows):
            if not parent.endswith("[]") or (len(numbers) == 2 and not are_headings(numbers)):
                names = [at for at in numbers if places[at].is_name][:_MOST_NAMES]
                yield from product(names, (at for at in numbers if places[at].is_value))


def _cells_and_headings(
    places: Sequence[Place], are_headings: Callable[[Iterable[int]], bool]
) -> Iterator[tuple[int, int]]:
    """Read the tables that are lists of lists, under a list of headings or under a first row."""
    headings = {place.heads: at for at, place in enumerate(places) if place.heads}
    cells = [(at, *place.cell) for at, place in enumerate(places) if place.cell]
    first_rows: dict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    for at, table, row, position in cells:
        if row == "[0]":
            first_rows[table][table, position] = at
    for first in first_rows.values():
        if are_headings(first.values()):
            for head, at in first.items():
                headings.setdefault(head, at)
    for at, table, _, position in cells:
        if (heading := headings.get((table, position), at)) != at:
            yield at, heading
