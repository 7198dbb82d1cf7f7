"""Split delimited text into rows and cells that keep their own spelling.

The `csv` module cannot do this: it forgets which cells were quoted and where they stood.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fairveil.errors import FairveilError
from fairveil.limits import RECORD_SIZE, record_too_large

COMMENT_MARKS = ("#", "//")
_EMPTIED = re.compile(r'"\s*+"\s*+')
_INSIDE_QUOTES = re.compile(r'(?>[^"]++|"")*+')


@dataclass(frozen=True, slots=True)
class Dialect:
    """How a file spells its rows. A row has ``width`` cells, or 0 if that is not yet known."""

    separator: str
    width: int = 0
    quotes_cells: bool = True
    """False where a quotation mark is a character like any other, as in GLUE."""
    pads_cells: bool = False
    """Whether spaces may stand between a separator and a quoted cell."""


@dataclass(slots=True)
class Row:
    """A row that begins on ``line``. Joined by the separator, ``cells`` are how ``raw`` begins."""

    line: int
    raw: str
    cells: list[str]
    values: list[str]
    has_literal_quotes: bool = False

    def is_blank(self) -> bool:
        """Tell whether no cell holds anything."""
        return not any(value.strip() for value in self.values)

    def is_blank_line(self) -> bool:
        """Tell whether this is no row at all, unlike ",," or a cell that was emptied."""
        return len(self.cells) == 1 and self.raw.isspace()

    def may_be_comment(self) -> bool:
        """Tell whether the row begins as a comment does."""
        return self.raw.startswith(COMMENT_MARKS)


class RowReader:
    """Reads rows in ``dialect``, or by the other rule for quotes where only that one fits."""

    def __init__(self, lines: Iterable[str], dialect: Dialect, name: str) -> None:
        self._lines = iter(lines)
        self._dialect = dialect
        self._name = name
        self._padding, mark = " " * dialect.pads_cells, re.escape(dialect.separator)
        opening = ' *+"' if dialect.pads_cells else '"'
        self._opening = re.compile(f"(?:^|{mark}){opening}")
        # It matches a cell and its separator, or else gives up the rest of the line.
        cell = f'{opening}{_INSIDE_QUOTES.pattern}" *+|(?!{opening})[^{mark}]*+'
        self._cell = re.compile(f"({cell}){mark}|(?s:.+)")
        self._unread: list[str] = []

    def __iter__(self) -> Iterator[Row]:
        separator, number = self._dialect.separator, 1
        while line := self._next_line():
            cells = line.rstrip("\r\n").split(separator)
            row, further = Row(number, line, cells, cells, not self._dialect.quotes_cells), 0
            if '"' in line and self._opening.search(line):
                row, further = self._settle_quotes(row)
            yield row
            number += 1 + further

    def _next_line(self) -> str:
        return self._unread.pop() if self._unread else next(self._lines, "")

    def _settle_quotes(self, literal: Row) -> tuple[Row, int]:
        """Choose between two readings of a line. Also return how many more lines the row took."""
        dialect = self._dialect
        literal.has_literal_quotes = True
        literal_fits = dialect.width in (0, len(literal.cells))
        # An emptied row is written as "" in any dialect, since a blank line is no row.
        if literal_fits and not dialect.quotes_cells and not _EMPTIED.fullmatch(literal.raw):
            return literal, 0
        lines = [literal.raw]
        quoted = self._read_quoted(lines, literal.line)
        # A short row such as "Okafor, Maria" is one cell, even where two would fill the table.
        if quoted and len(lines) == 1 and dialect.separator != "\t":
            return quoted, 0
        if quoted and (dialect.width in (0, len(quoted.cells)) or not literal_fits):
            return quoted, len(lines) - 1
        # Tab-separated files often ignore quoting. Elsewhere, an open quote means a cut file.
        if not lines[-1] and dialect.quotes_cells and dialect.separator != "\t":
            raise self._error(literal.line, "a quote that is never closed")
        if len(literal.cells) > dialect.width > 0:
            raise self._error(literal.line, "a stray quote in a quoted cell")
        self._unread += filter(None, reversed(lines[1:]))
        return literal, 0

    def _read_quoted(self, lines: list[str], number: int) -> Row | None:
        """Read a row by RFC 4180, adding to ``lines`` as needed, and "" if the input ends."""
        cells: list[str] = []
        rest, size = lines[0], len(lines[0])
        while True:
            content = rest.rstrip("\r\n") + self._dialect.separator
            found = self._cell.findall(content)
            # What was given up holds at least a quote and a separator, so it shows here.
            if sum(map(len, found)) + len(found) == len(content):
                cells += found
                values = [_unquoted(cell, self._padding) for cell in cells]
                return Row(number, "".join(lines), cells, values)
            cells += found[:-1]
            pieces = [rest[sum(map(len, found)) + len(found) - 1 :]]
            if not _INSIDE_QUOTES.fullmatch(pieces[0].partition('"')[2]):
                return None
            while len(pieces) == 1 or _INSIDE_QUOTES.fullmatch(pieces[-1]):
                lines.append(line := self._next_line())
                pieces.append(line)
                if not line:
                    return None
                if (size := size + len(line)) > RECORD_SIZE:
                    row = f"The row on line {number:,} of {self._name}"
                    raise record_too_large(row, "close its open quote, or split it")
            rest = "".join(pieces)

    def _error(self, line: int, fault: str) -> FairveilError:
        return FairveilError(
            f"The row on line {line:,} of {self._name} has {fault}: "
            "close each quoted cell, and double the quotes inside it."
        )


def _unquoted(cell: str, padding: str) -> str:
    return cell.strip(" ")[1:-1].replace('""', '"') if cell.lstrip(padding)[:1] == '"' else cell
