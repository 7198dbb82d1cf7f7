"""Read a table whole, numbers and blanks included, with each row as a flat mapping."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, cast

from fairveil.errors import FairveilError
from fairveil.io.columns.selection import Columns, Selection
from fairveil.io.csv.reader import CsvReader, RowRecord
from fairveil.io.json.cursor import JsonCursor
from fairveil.io.json.reader import looks_like_json
from fairveil.io.registry import format_by_extension, format_by_signature
from fairveil.io.storage.decoding import TextInput
from fairveil.io.storage.inputs import Input, open_input

Row = dict[str, Any]


def read_table(
    path: str | Path,
    expected: Sequence[str] = (),
    notices: list[str] | None = None,
    *,
    encoding: str | None = None,
) -> Iterator[Row]:
    """Yield the rows of a CSV, TSV, JSON, JSON Lines, Parquet or xlsx file, gzipped or not.

    The content tells the format. ``expected`` are columns by which a header under a title, or the
    right sheet, is known. Nested keys are joined by dots, and columns without a header are
    numbered from 1. If the encoding or the sheet had to be guessed, ``notices`` says so.
    """
    with open_input(path, encoding=encoding) as opened:
        yield from _rows(opened, format_by_extension(path), expected)
        if notices is not None:
            notices += opened.notices


def find_column(name: str, columns: Iterable[str], path: str | Path) -> str:
    """Return the column called ``name``, in any case, or raise `FairveilError`."""
    spellings = {column.casefold(): column for column in columns}
    if name in spellings.values():
        return name
    if found := spellings.get(name.strip().casefold()):
        return found
    # The columns are not listed: a row of data may have been taken for the header.
    close = get_close_matches(name.casefold(), spellings, n=1)
    cure = f"did you mean {spellings[close[0]]!r}?" if close else "check it against the header."
    raise FairveilError(f"{path} has no column {name!r}: {cure}")


def _rows(opened: Input, format: str | None, expected: Sequence[str]) -> Iterator[Row]:
    # Naming columns helps to find the header. Skipped in one file of many, they need not exist.
    columns = Columns(Selection(skip=tuple(expected), is_one_of_many=True))
    signature = format_by_signature(opened.head)
    if signature == "parquet":
        # Imported late because pyarrow is slow to load.
        from fairveil.io.arrow.parquet import ParquetBatches

        return (_flatten(row) for batch in ParquetBatches(opened) for row in batch.to_pylist())
    if signature == "xlsx":
        return _sheet_rows(opened, columns)
    text = opened.text
    if format in ("json", "jsonl") or looks_like_json(text.sample):
        return map(_flatten, _json_rows(text))
    return _csv_rows(CsvReader(opened, columns, "tsv" if format == "tsv" else "csv"), expected)


def _csv_rows(reader: CsvReader, expected: Sequence[str]) -> Iterator[Row]:
    columns, header = reader.table.columns(), reader.table.header
    _refuse_repeated(columns, expected, reader.text.name)
    for record in reader.records():
        row = cast(RowRecord, record).row
        if row.is_blank() or (header and row.line < header.line):
            continue
        if "".join(row.values[len(columns) :]).strip():
            raise FairveilError(
                f"The row on line {row.line:,} of {reader.text.name} has more cells than the "
                "header: quote the cells that hold the separator."
            )
        yield dict(zip_longest(columns, row.values[: len(columns)]))


def _sheet_rows(opened: Input, columns: Columns) -> Iterator[Row]:
    from fairveil.io.archive import Archive
    from fairveil.io.xlsx.book import Book
    from fairveil.io.xlsx.reader import SheetTable

    book, expected = Book(Archive(opened, "an .xlsx workbook")), columns.selection.mentioned
    wanted = set(map(str.casefold, expected))

    def fit(table: SheetTable) -> tuple[int, bool]:
        found = wanted.intersection(map(str.casefold, table.headings.values()))
        return len(found), table.sheet.state == "visible"

    sheets = (SheetTable(book, index, columns) for index in range(len(book.sheets)))
    if not (tables := [table for table in sheets if not table.is_empty]):
        return
    table = max(tables, key=fit)
    if len(tables) > 1:
        number = book.sheets.index(table.sheet) + 1
        opened.notices.append(f"Of the sheets in {opened.name}, only sheet {number} was read.")
    _refuse_repeated(list(table.headings.values()), expected, opened.name)
    for row in book.rows(table.sheet):
        texts = {at: cell.text for at, cell in row.cells.items() if cell.kind != "e"}
        is_data = row.number > table.header_row and texts != table.headings
        if is_data and "".join(texts.values()).strip():
            yield {table.column(at): texts.get(at) for at in sorted({*table.headings, *texts})}


def _refuse_repeated(columns: Sequence[str], expected: Sequence[str], name: str) -> None:
    if repeated := [column for column in expected if columns.count(column) > 1]:
        raise FairveilError(f"{name} has several columns {repeated[0]!r}: rename all but one.")


def _json_rows(text: TextInput) -> Iterator[Row]:
    values = _json_values(text)
    first = list(islice(values, 2))
    for value in _unwrapped(first[0]) if len(first) == 1 else chain(first, values):
        if not isinstance(value, dict):
            raise FairveilError(f"{text.name} holds a row that is no JSON object: give it keys.")
        yield value


def _json_values(text: TextInput) -> Iterator[Any]:
    # A whole table may be one value.
    cursor = JsonCursor(text, json.JSONDecoder(strict=False), limit=sys.maxsize)
    while cursor.peek():
        yield cursor.parse()
        cursor.take()


def _unwrapped(document: Any) -> list[Any]:
    """Find the rows of a document: an array, one inside an object, or what pandas writes."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    members = list(document.values())
    if tables := [m for m in members if isinstance(m, list) and m and isinstance(m[0], dict)]:
        return max(tables, key=len)
    if all(isinstance(member, dict) for member in members) and members:
        if len(members) > len(members[0]):
            return members
        return [{name: cells.get(key) for name, cells in document.items()} for key in members[0]]
    if all(isinstance(member, list) for member in members):
        if {"columns", "data"} <= document.keys():
            return [dict(zip(document["columns"], row, strict=False)) for row in document["data"]]
        return [dict(zip(document, cells, strict=True)) for cells in zip_longest(*members)]
    return [document]


def _flatten(row: Row, prefix: str = "") -> Row:
    flat = {}
    for key, value in row.items():
        if isinstance(value, dict):
            flat.update(_flatten(value, f"{prefix}{key}."))
        else:
            flat[f"{prefix}{key}"] = value
    return flat
