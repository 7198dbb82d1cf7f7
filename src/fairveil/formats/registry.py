"""Choose the reader for an input."""

from pathlib import Path

from fairveil.columns.selection import Columns
from fairveil.errors import FairveilError
from fairveil.formats.csv.reader import CsvReader, table_format
from fairveil.formats.json.reader import JsonReader, looks_like_json
from fairveil.formats.mail.sniffing import sniff_mail
from fairveil.formats.plain import PlainReader
from fairveil.records import Reader
from fairveil.storage.decoding import TextInput
from fairveil.storage.inputs import OLD_OFFICE, PARQUET, ZIP, Input

FORMATS = ("csv", "tsv", "jsonl", "json", "parquet", "xlsx", "eml", "mbox", "text")
_SYNONYMS = {
    "tab": "tsv",
    "ndjson": "jsonl",
    "jsonlines": "jsonl",
    "pq": "parquet",
    "mbx": "mbox",
    "txt": "text",
}
# Excel refuses a plain workbook under these names, so not even the input's own will do.
_OTHER_WORKBOOKS = frozenset("xls xlsb xlsm xltm xltx".split())
_UNWRITTEN = _OTHER_WORKBOOKS.union("7z arrow bz2 docx feather ods orc pdf tar xz zip zst".split())


def open_reader(source: Input, path: str | Path, format: str | None, columns: Columns) -> Reader:
    """Return the reader for ``format``, or else for ``path``'s extension, or else the content."""
    if format is not None and _format_called(format) is None:
        raise FairveilError(f"There is no format {format!r}: choose from {', '.join(FORMATS)}.")
    format = _format_called(format) if format else format_by_extension(path)
    if format == "parquet" or (format is None and source.head.startswith(PARQUET)):
        # Imported late because pyarrow is slow to load.
        from fairveil.formats.arrow.parquet import ParquetReader

        return ParquetReader(source, columns)
    if format == "xlsx" or (format is None and _is_office_file(source, path)):
        from fairveil.formats.xlsx.reader import WorkbookReader

        return WorkbookReader(source, columns)
    if format is None:
        is_mail, source = sniff_mail(source)
        format = "eml" if is_mail else None
    if format in ("eml", "mbox"):
        from fairveil.formats.mail.reader import MailReader

        return MailReader(source, columns)

    text = TextInput(source)
    if format in ("json", "jsonl") or (format is None and looks_like_json(text.sample)):
        return JsonReader(text, columns, format)
    format = format or table_format(text.sample, columns.selection.mentioned)
    if format in ("csv", "tsv"):
        return CsvReader(text, columns, format)
    return PlainReader(text, columns)


def format_by_extension(path: str | Path) -> str | None:
    """Return the one of `FORMATS` that ``path``'s extension names, before any ".gz"."""
    return _format_called(_extension(path))


def refuse_conversion(reader: Reader, source_path: str | Path, path: str | Path) -> None:
    """Raise `FairveilError` if ``path``'s extension promises a format that it would not hold."""
    extension = _extension(path)
    promised = _format_called(extension)
    is_other = extension in _UNWRITTEN or (promised and promised not in reader.formats)
    is_misnamed = "xlsx" in reader.formats and extension in _OTHER_WORKBOOKS
    if is_misnamed or (is_other and extension != _extension(source_path)):
        raise FairveilError(
            f"The output keeps the input's format ({' or '.join(sorted(reader.formats))}), "
            f"so it cannot end in .{extension}: rename it, or correct --format."
        )


def _is_office_file(source: Input, path: str | Path) -> bool:
    """Tell whether the workbook reader can read ``source``, or best say why it cannot."""
    return source.head.startswith(
        (ZIP, OLD_OFFICE) if _extension(path) in _OTHER_WORKBOOKS else ZIP
    )


def _extension(path: str | Path) -> str:
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix.removeprefix(".")


def _format_called(name: str) -> str | None:
    return name.lower() if name.lower() in FORMATS else _SYNONYMS.get(name.lower())
