"""The formats, and which of them an input is in."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath
from pkgutil import resolve_name

from fairveil.errors import FairveilError
from fairveil.io.columns.selection import Columns
from fairveil.io.csv.reader import table_format
from fairveil.io.json.reader import looks_like_json
from fairveil.io.mail import looks_like_mail
from fairveil.io.reader import Reader
from fairveil.io.storage.inputs import Input
from fairveil.io.storage.paths import Place, name_of


@dataclass(frozen=True, slots=True)
class Format:
    """``reader`` is a class in this package, which is imported only when it is needed.

    A format's name is also an extension.
    """

    reader: str
    extensions: tuple[str, ...] = ()
    recognises: Callable[[bytes], object] = lambda head: False


_SQL_DUMP = (
    rb"[-\s]*(?:(?:MySQL|MariaDB|PostgreSQL database) dump|PRAGMA foreign|CREATE TABLE .*\()"
)
_XML = rb"(?:\xef\xbb\xbf)?<\?xml (?![^>]*>\s*<(?i:!doctype html|html))"
_CARD = rb"(?:\xef\xbb\xbf)?BEGIN:V(?:CARD|CALENDAR)"
_HTML = rb"(?i)(?:\xef\xbb\xbf)?\s*+(?:<\?xml[^>]*+>\s*+)?<(?:!doctype html|html)"
_OUTLOOK = rb"(?s)\xd0\xcf\x11\xe0.*?_\0_\0s\0u\0b\0s\0t\0g\0"


def _office_with(folder: bytes) -> Callable[[bytes], object]:
    """Match an archive that begins with a part of an Office file, and has a part in ``folder``."""
    member = rb"PK\x03\x04.{26}"
    first = rb"(?:\[Content_Types|_rels/|docProps/|customXml/|%s/)" % folder
    return re.compile(rb"(?s)(?=%s%s).*?%s%s/" % (member, first, member, folder)).match


FORMATS = {
    "csv": Format("csv.reader:CsvReader"),
    "tsv": Format("csv.reader:CsvReader", ("tab",)),
    "jsonl": Format("json.reader:JsonReader", ("ndjson", "jsonlines")),
    "json": Format("json.reader:JsonReader"),
    "parquet": Format("arrow.parquet:ParquetReader", ("pq",), re.compile(rb"PAR1\x15").match),
    "xlsx": Format("xlsx.reader:WorkbookReader", (), _office_with(b"xl")),
    "docx": Format("documents.office:OfficeReader", ("docm", "dotx"), _office_with(b"word")),
    "pptx": Format("documents.office:OfficeReader", ("pptm", "ppsx", "potx"), _office_with(b"ppt")),
    "zip": Format("documents.archives:ZipReader", (), re.compile(rb"PK\x03\x04").match),
    "pdf": Format("raster.pdf:PdfReader", (), re.compile(rb"%PDF-").match),
    "png": Format("raster.pictures:PictureReader", (), re.compile(rb"\x89PNG").match),
    "jpeg": Format("raster.pictures:PictureReader", ("jpg",), re.compile(rb"\xff\xd8\xff").match),
    "tiff": Format("raster.pictures:PictureReader", ("tif",), re.compile(rb"II\*\0|MM\0\*").match),
    "html": Format("documents.pages:PageReader", ("htm", "xhtml"), re.compile(_HTML).match),
    "msg": Format("mail.reader:MailReader", (), re.compile(_OUTLOOK).match),
    "eml": Format("mail.reader:MailReader", (), looks_like_mail),
    "mbox": Format("mail.reader:MailReader", ("mbx",)),
    "vtt": Format("subtitles:SubtitleReader", (), re.compile(rb"(?:\xef\xbb\xbf)?WEBVTT\s").match),
    "srt": Format("subtitles:SubtitleReader", (), re.compile(rb"\W*\d+\s+[\d:,]+ --> ").match),
    "sql": Format("structured:StructureReader", (), re.compile(_SQL_DUMP).match),
    "xml": Format("structured:StructureReader", (), re.compile(_XML).match),
    "yaml": Format("structured:StructureReader", ("yml",)),
    "vcf": Format("structured:StructureReader", ("vcard", "ics"), re.compile(_CARD).match),
    "text": Format("plain:PlainReader", ("txt",)),
}

# Excel refuses a plain workbook under these names, so not even the input's own will do.
_OTHER_WORKBOOKS = frozenset("xls xlsb xlsm xltm xltx".split())
_UNWRITTEN = _OTHER_WORKBOOKS.union("7z arrow bz2 doc feather ods odt orc tar xz zst".split())


def open_reader(source: Input, format: str | None, columns: Columns) -> Reader:
    """Return the reader for ``format``, or else for the input's extension, or else its content."""
    if format is not None and _format_called(format) is None:
        raise FairveilError(f"There is no format {format!r}: choose from {', '.join(FORMATS)}.")
    source.legacy_encoding = columns.layout.get("legacy_encoding")
    name = _format_called(format) if format else format_by_extension(source.name)
    name = name or format_by_signature(source.head) or _text_format(source.text.sample, columns)
    # Inside another file, a text whose paragraphs were emptied could not be restored.
    path = FORMATS["html" if name == "text" and source.depth else name].reader
    reader: Reader = resolve_name(f"{__package__}.{path}")(source, columns, name)
    return reader


def format_by_extension(place: Place) -> str | None:
    """Return the one of `FORMATS` that the extension of ``place`` names, before any ".gz"."""
    return _format_called(_extension(place))


def format_by_signature(head: bytes) -> str | None:
    """Return the one of `FORMATS` whose files begin with ``head``."""
    return next((name for name, format in FORMATS.items() if format.recognises(head)), None)


def output_name(name: str) -> str:
    """Return what the output of a file is called, if it is not in the same format."""
    return re.sub(r"(?i)\.msg(?=(?:\.gz)?$)", ".eml", name)


def refuse_conversion(reader: Reader, output: Place) -> None:
    """Raise `FairveilError` if the extension of ``output`` promises another format."""
    extension = _extension(output)
    promised = _format_called(extension)
    is_other = extension in _UNWRITTEN or (promised and promised not in reader.formats)
    is_misnamed = extension == "msg" or ("xlsx" in reader.formats and extension in _OTHER_WORKBOOKS)
    if is_misnamed or (is_other and extension != _extension(reader.input.name)):
        raise FairveilError(
            f"The output keeps the input's format ({' or '.join(sorted(reader.formats))}), "
            f"so it cannot end in .{extension}: rename it, or correct --format."
        )


def _text_format(sample: str, columns: Columns) -> str:
    if looks_like_json(sample):
        return "json"
    return table_format(sample, columns.selection.mentioned) or "text"


def _extension(place: Place) -> str:
    return PurePath(name_of(place).lower().removesuffix(".gz")).suffix.removeprefix(".")


def _format_called(word: str) -> str | None:
    names = (name for name, each in FORMATS.items() if word.lower() in (name, *each.extensions))
    return next(names, None)
