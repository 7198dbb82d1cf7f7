"""Settle a table's dialect and header: by guessing, or as they were in the file it came from."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from fairveil.errors import FairveilError
from fairveil.io.csv.dialect import (
    SAMPLE_LINES,
    SEPARATOR_HINT,
    dialect_for,
    sample_rows,
    sniff_dialect,
)
from fairveil.io.csv.header import find_header, is_doubtful
from fairveil.io.csv.rows import Dialect, Row, RowReader
from fairveil.io.storage.decoding import CHUNK_BYTES
from fairveil.text.document import Layout


@dataclass(frozen=True, slots=True)
class CsvLayout:
    """How a file is read. ``rows_above`` counts the records above the header."""

    dialect: Dialect
    header: Row | None
    rows_above: int

    def columns(self) -> list[str]:
        """Return the headings. A column without one is called by its position."""
        headings = self.header.values if self.header else [""] * self.dialect.width
        return [heading.strip() or str(number) for number, heading in enumerate(headings, 1)]

    def is_header(self, row: Row) -> bool:
        """Files that were joined repeat their header, each with its byte-order mark."""
        header = self.header
        if header is None or row.line <= header.line:
            return header is not None and row.line == header.line
        if len(row.values) < 2 or row.values[-1] != header.values[-1]:
            return False
        return [row.values[0].lstrip("\ufeff").strip('"'), *row.values[1:]] == header.values

    def layout(self) -> Layout:
        return {
            "format": "tsv" if self.dialect.separator == "\t" else "csv",
            "separator": self.dialect.separator,
            "width": self.dialect.width,
            "quotes_cells": self.dialect.quotes_cells,
            "pads_cells": self.dialect.pads_cells,
            "rows_above_header": self.rows_above if self.header else None,
        }


def first_lines(lines: Iterator[str]) -> list[str]:
    """Take from ``lines`` as many as a guess needs."""
    sample: list[str] = []
    length = 0
    for line in lines:
        sample.append(line)
        length += len(line)
        if len(sample) >= SAMPLE_LINES or length >= CHUNK_BYTES:
            break
    return sample


def is_hint(row: Row) -> bool:
    """Tell whether ``row`` is Excel's "sep=;"."""
    return row.line == 1 and SEPARATOR_HINT.fullmatch(row.raw) is not None


def guess_table(
    sample: Sequence[str], usual: str, mentioned: Sequence[str], notices: list[str]
) -> CsvLayout:
    """Guess from the first lines, and say in ``notices`` what the user should know of it."""
    dialect = sniff_dialect(sample, usual)
    rows = [row for row in sample_rows(sample, dialect) if not is_hint(row)]
    header = find_header(rows, dialect.width, mentioned)
    if header is None:
        if rows:
            notices.append("No header was found, so the first row was scanned like the others.")
        return CsvLayout(dialect, None, 0)
    if header is not rows[0]:
        notices.append("The rows above the header were scanned as rows of their own.")
    if is_doubtful(header):
        notices.append(
            f"Line {header.line} was taken as the header, which is not rewritten: "
            "check that it holds no names."
        )
    dialect = replace(dialect, width=len(header.cells))
    return CsvLayout(dialect, header, sum(row.line < header.line for row in _rows(sample, dialect)))


def recall_table(sample: Sequence[str], layout: Layout) -> CsvLayout:
    """Find the table that ``layout`` describes, perhaps saved again with another separator."""
    above, separator = layout["rows_above_header"], layout["separator"]
    tables = []
    for dialect in (dialect_for(sample, separator), sniff_dialect(sample, separator)):
        # Whatever saves a quoted table again quotes it too.
        dialect = replace(dialect, quotes_cells=dialect.quotes_cells or layout["quotes_cells"])
        if dialect.separator == separator:
            dialect = replace(dialect, pads_cells=layout.get("pads_cells", False))
        rows = list(_rows(sample, replace(dialect, width=layout["width"])))
        header = rows[above] if above is not None and above < len(rows) else None
        widths = {len(row.cells) for row in ([header] if header else rows)}
        # Columns may also have been added or dropped.
        fit = 2 if layout["width"] in widths else int(max(widths, default=0) > 1)
        width = len(header.cells) if header else layout["width"]
        tables.append((fit, CsvLayout(replace(dialect, width=width), header, above or 0)))
    return max(tables, key=lambda pair: pair[0])[1]


def _rows(sample: Sequence[str], dialect: Dialect) -> Iterator[Row]:
    with suppress(FairveilError):
        for row in RowReader(sample, dialect, ""):
            if not (row.is_blank_line() or is_hint(row)):
                yield row
