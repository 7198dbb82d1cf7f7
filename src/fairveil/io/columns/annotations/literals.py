"""The strings and numbers of annotations, also where a cell holds them as JSON or Python."""

from contextlib import suppress
from dataclasses import dataclass

from fairveil.text.document import Quotes
from fairveil.text.structure.literals import ASCII_JSON, JSON, PYTHON, literal_values
from fairveil.text.structure.values import Cursor, Quoting

_QUOTINGS: dict[Quotes, Quoting] = {"json": JSON, "ascii json": ASCII_JSON, "'": PYTHON}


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
