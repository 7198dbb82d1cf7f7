"""Settle a table's dialect and header: by guessing, or as in the file that it came from."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile

from fairveil.errors import FairveilError
from fairveil.io.csv.header import count_familiar, find_header
from fairveil.io.csv.rows import COMMENT_MARKS, Dialect, Row, RowReader
from fairveil.io.storage.decoding import CHUNK_BYTES
from fairveil.text.document import Layout

SAMPLE_LINES = 500
SEPARATOR_HINT = re.compile(r'"?sep=([,;\t|])"?[,;]*\s*', re.IGNORECASE)
"""Excel's way to declare the separator, on a first line of its own."""


def sample_rows(lines: Sequence[str], dialect: Dialect) -> list[Row]:
    """Return the rows of ``lines`` that hold something, up to the first broken one."""
    return [row for row in _rows(lines, dialect) if not row.is_blank()]


def sniff_dialect(lines: Sequence[str], usual: str) -> Dialect:
    """Return the dialect in which ``lines`` make the best table. ``usual`` wins ties."""
    hint = SEPARATOR_HINT.fullmatch(lines[0]) if lines else None
    body = lines[1:] if hint else lines
    body = _without_comments(body)
    opening = "".join([line for line in body if not line.isspace()][:20])
    others = [separator for separator in "\t;|," if separator != usual and separator in opening]
    fits = [_fit(body, separator, usual) for separator in ([hint[1]] if hint else [usual, *others])]
    return max(fits, key=lambda fit: fit[0])[1]


def _without_comments(lines: Sequence[str]) -> Sequence[str]:
    """Drop the comments that open a file, but for a last one that may be the header."""
    marked = (line.isspace() or line.startswith(COMMENT_MARKS) for line in lines)
    count = sum(takewhile(bool, marked))
    if count in (0, len(lines)):
        return lines
    return lines[count - (not lines[count - 1].startswith(("# ", "//", "##"))) :]


def _fit(lines: Sequence[str], separator: str, usual: str) -> tuple[float, Dialect]:
    first = next((line for line in lines if separator in line), "")
    is_padded = first.count(separator) == first.count(separator + " ") > 0
    dialect = Dialect(separator, pads_cells=is_padded)
    rows = sample_rows(lines, dialect)
    if not rows:
        return 0.0, dialect
    widths = Counter(len(row.cells) for row in rows)
    width = max(widths, key=lambda width: (widths[width], width))

    literal = [line.count(separator) + 1 for line in lines if not line.isspace()]
    literal_width, literal_count = Counter(literal).most_common(1)[0]
    has_stray_quotes = any(row.has_literal_quotes for row in rows) or len(widths) > 1
    if has_stray_quotes and literal_count == len(literal) and any('"' in line for line in lines):
        dialect = replace(dialect, quotes_cells=False)
        rows = sample_rows(lines, replace(dialect, width=literal_width))
        width = literal_width

    # Commas also abound in prose and decimals, so headings count for more than even rows.
    headings = max(map(count_familiar, rows[:5]))
    evenness = sum(len(row.cells) == width for row in rows) / len(rows)
    is_one_column = width == 1 or len(rows[0].cells) == 1
    # A separator that cuts through quoted cells is the wrong one.
    cuts_quotes = has_stray_quotes and separator != "\t"
    score = (
        min(headings, 3) * (evenness > 0.5 or separator == usual)
        + evenness * (0.5 if is_one_column else 1.0)
        + (0.2 * (separator == usual) + 0.3 * (separator == "\t")) * (width > 1)
        - 0.3 * cuts_quotes
    )
    # Lines of prose in a one-column TSV file share their commas only by chance.
    if separator != usual and (width == 1 or (not headings and evenness < 0.9)):
        score = -1.0
    return score, replace(dialect, width=width)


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
    dialect = replace(dialect, width=len(header.cells))
    above = [row for row in _rows(sample, dialect) if row.line < header.line and not is_hint(row)]
    return CsvLayout(dialect, header, len(above))


def recall_table(sample: Sequence[str], layout: Layout) -> CsvLayout:
    """Find the table that ``layout`` describes, perhaps saved again with another separator."""
    above, separator = layout["rows_above_header"], layout["separator"]
    has_hint = bool(sample and SEPARATOR_HINT.fullmatch(sample[0]))
    _, stored = _fit(_without_comments(sample[has_hint:]), separator, separator)
    tables = []
    for dialect in (stored, sniff_dialect(sample, separator)):
        # Whatever saves a quoted table again quotes it too.
        dialect = replace(dialect, quotes_cells=dialect.quotes_cells or layout["quotes_cells"])
        if dialect.separator == separator:
            dialect = replace(dialect, pads_cells=layout.get("pads_cells", False))
        rows = list(_rows(sample, replace(dialect, width=layout["width"])))[has_hint:]
        header = rows[above] if above is not None and above < len(rows) else None
        widths = {len(row.cells) for row in ([header] if header else rows)}
        # Columns may also have been added or dropped.
        fit = 2 if layout["width"] in widths else int(max(widths, default=0) > 1)
        width = len(header.cells) if header else layout["width"]
        tables.append((fit, CsvLayout(replace(dialect, width=width), header, above or 0)))
    return max(tables, key=lambda pair: pair[0])[1]


def _rows(sample: Sequence[str], dialect: Dialect) -> Iterator[Row]:
    # The sample may end inside a quoted cell. Real faults are raised when the file is read.
    with suppress(FairveilError):
        yield from (row for row in RowReader(sample, dialect, "") if not row.is_blank_line())
