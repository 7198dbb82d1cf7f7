"""Work out a delimited file's separator and quoting from its first lines."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from fairveil.errors import FairveilError
from fairveil.io.csv.header import count_familiar
from fairveil.io.csv.rows import COMMENT_MARKS, Dialect, Row, RowReader

SAMPLE_LINES = 500
SEPARATOR_HINT = re.compile(r'"?sep=([,;\t|])"?[,;]*\s*', re.IGNORECASE)
"""Excel's way to declare the separator, on a first line of its own."""


def sample_rows(lines: Sequence[str], dialect: Dialect) -> list[Row]:
    """Return the rows of ``lines`` that hold something, up to the first broken one."""
    rows: list[Row] = []
    # The sample may end inside a quoted cell. Real faults are raised when the file is read.
    with suppress(FairveilError):
        rows.extend(row for row in RowReader(lines, dialect, "") if not row.is_blank())
    return rows


def sniff_dialect(lines: Sequence[str], usual: str) -> Dialect:
    """Return the dialect in which ``lines`` make the best table. ``usual`` wins ties."""
    hint = SEPARATOR_HINT.fullmatch(lines[0]) if lines else None
    body = lines[1:] if hint else lines
    body = _without_comments(body)
    opening = "".join([line for line in body if not line.isspace()][:20])
    others = [separator for separator in "\t;|," if separator != usual and separator in opening]
    fits = [_fit(body, separator, usual) for separator in ([hint[1]] if hint else [usual, *others])]
    return max(fits, key=lambda fit: fit[0])[1]


def dialect_for(lines: Sequence[str], separator: str) -> Dialect:
    """Return the dialect in which ``lines`` are best read with ``separator``."""
    has_hint = bool(lines and SEPARATOR_HINT.fullmatch(lines[0]))
    return _fit(_without_comments(lines[has_hint:]), separator, separator)[1]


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
