"""SQL, XML, YAML and vCard: as files, and, like JSON and tables, inside a text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from fairveil.io.columns.labels import is_all_label, labelled
from fairveil.io.columns.matching import without_positions
from fairveil.io.columns.names import NameTable
from fairveil.io.columns.selection import Columns, Selection
from fairveil.io.csv.header import is_familiar_heading, is_plain_heading
from fairveil.io.reader import TextReader, TextRecord
from fairveil.io.storage.decoding import spellable
from fairveil.io.storage.inputs import Input
from fairveil.io.typed import Digits
from fairveil.io.values import ValueDocument, Walker
from fairveil.limits import check_record_size
from fairveil.text.document import Document, Edits, Segment
from fairveil.text.encoded.markup import is_html_tag, is_page
from fairveil.text.spans import Edit, apply_edits
from fairveil.text.structure.delimited import table_values
from fairveil.text.structure.literals import literal_values
from fairveil.text.structure.sql import COUNTER, STATEMENT, SqlScanner
from fairveil.text.structure.values import Cursor, ParsedValue
from fairveil.text.structure.vcard import card_values
from fairveil.text.structure.xml import xml_values

_OPENING = re.compile(
    r"""(?P<literal>(?:\[\s*+){0,3}\{\s*+["'] | \A\s*+(?:\[\s*+)++["'])
      | <(?P<xml>[^\W\d][\w.:-]*+)(?=\s++[\w:.-]++=|>) | (?P<card>^BEGIN:V(?:CARD|CALENDAR)\b)
      | (?P<sql>\b(?i:INSERT|REPLACE|CREATE|COPY)\s)
      | (?:^```ya?ml\r?\n|\A---\r?\n)(?P<yaml>(?s:.*?))(?=^```|^---\r?$|\Z)
      # A chat's log has lower-case keys too, but neither underscores nor indentation.
      | \A(?=(?:-\ )?[a-z_][\w.-]*+:\s)(?=(?s:.*?)^(?:[ -]++\w++|[a-z]++_\w++):\s)
        (?P<bare>(?:(?:[a-z_][\w.-]*+:(?!\S)|[ \#-]|(?=\r?\n)).*+\n?){2,}+)\Z
      | ^(?=[\w |*"\#./()-]{1,40}?(?:[\t,;|]|\ \ )\ *+[\w*"].*+\n)
        (?P<table>[\w\ \t,;|*"\#./()'-]++\r?$)""",
    re.VERBOSE | re.MULTILINE,
)
_EMPTY_TAG = re.compile(r"<[^<>]*+(?<=/)>")
_CLOSING_TAG = re.compile(r"</([\w.:-]++)>")
_REST = re.compile(r"(?s).*+")
# In a text, such a key is not scanned: out of context a model may take it for a name.
_IDENTIFIER = re.compile(r"[\W_a-z][\w.$/-]{0,60}+(?<!\d{7})|[0-9]{0,6}")
_ROW_NUMBER = re.compile("[0-9]{1,4}")
_MOST_HEADINGS = 200
_MOST_FAILURES = 20
_ALL_COLUMNS = Columns(Selection())


@dataclass(slots=True)
class _Values(TextRecord):
    """``values`` has that of each segment. They and the ``keys`` count from ``start``."""

    values: list[ParsedValue]
    keys: list[ParsedValue]
    start: int
    names: NameTable

    def fitted(self, edits: Edits) -> Edits:
        return [
            [Edit(0, len(value.text), _largest_like(value.text))]
            if own and value.quoting is COUNTER
            else own
            for value, own in zip(self.values, edits, strict=True)
        ]

    def spelled(self, edits: Edits, encoding: str) -> str:
        changes = [*zip(self.values, edits, strict=True)]
        for key in self.keys:
            if (name := self.names.written(key.text)) != key.text:
                changes.append((key, [Edit(0, len(key.text), name)]))
        spliced = sorted(edit for value, own in changes for edit in value.source_edits(list(own)))
        new = apply_edits(self.raw, (edit.shifted(-self.start) for edit in spliced))
        return spellable(new, encoding) if spliced else new


class StructureReader(TextReader):
    """Reads a row of a table, a repeated element or a card as a record."""

    def __init__(self, opened: Input, columns: Columns, format: str) -> None:
        super().__init__(opened, columns, format)
        self.formats.add("text")
        self.set_one_document()

    def records(self) -> Iterator[Document]:
        where = f"A record of {self.text.name}"
        cursor = Cursor(self.text.chunks(), lambda size: check_record_size(size, where))
        walker, names, start = Walker(self.columns), self.names, 0
        found: list[ParsedValue] = []
        for value in chain(self._values(cursor), [None]):
            if value is not None and not value.is_boundary:
                found.append(value)
                continue
            raw = cursor.take(cursor.position if value is None else value.start)
            keys = [each for each in found if each.is_key]
            for key in keys:
                names.read(key.text)
            read = _read(walker, (each for each in found if not each.is_key), "")
            yield _Values(read.segments, "", raw, read.slots, keys, start, names, group=read.group)
            start, found = start + len(raw), []

    def _values(self, cursor: Cursor) -> Iterable[ParsedValue]:
        if self.format == "sql":
            return SqlScanner(cursor).values()
        if self.format != "yaml":
            return (xml_values if self.format == "xml" else card_values)(cursor, is_file=True)
        text = (cursor.match(_REST) or [""])[0]
        # A template is no YAML until it has been filled in.
        return _yaml(text, 0) or [ParsedValue("", 0, text)]


def inner_segments(outer: Segment) -> list[tuple[Segment, ParsedValue]] | None:
    """Return the values of the structures in a text, and the prose between them, if it has any."""
    text, values, position = outer.text, [], 0
    for start, end, found in _structures(text):
        values.append(ParsedValue("", position, text[position:start]))
        values += (each for each in found if each.spelled and not _is_plain_key(each))
        position = end
    if not values:
        return None
    values.append(ParsedValue("", position, text[position:]))
    read = _read(Walker(_ALL_COLUMNS), values, outer.column)
    segments = list(read.segments)
    for number, (segment, value) in enumerate(zip(segments, read.slots, strict=True)):
        if value.is_key:
            segments[number] = Segment("", segment.text, type="key")
        # The prose, and a bare list of names or phones, are what the outer label announces.
        elif not without_positions(value.column):
            segments[number] = replace(segment, role=outer.role, label=outer.label)
    return list(zip(labelled(segments), read.slots, strict=True))


def _structures(text: str) -> Iterator[tuple[int, int, list[ParsedValue]]]:
    """Yield the bounds and the values of each structure. A broken one is left as prose."""
    cursor, position, failures = Cursor([text]), 0, 0
    sql, closed = SqlScanner(cursor), set(_CLOSING_TAG.findall(text))
    is_ascii, is_html = text.isascii() and "\\u" in text, bool(closed) and is_page(text)
    # Each failure may have read to the end of the text.
    while failures < _MOST_FAILURES and (opening := _OPENING.search(text, position)):
        kind, start = opening.lastgroup, opening.start()
        cursor.position, position = start, start + 1
        try:
            if kind == "literal":
                before = text[max(0, start - 500) : start]
                # HTML is read as a whole, with its attributes.
                if closed and before.rfind("<") > before.rfind(">"):
                    continue
                found = list(literal_values(cursor, is_ascii=is_ascii))
            elif kind == "xml":
                # The tags of HTML and of subtitles may stand inside a name.
                is_closed = (name := opening["xml"]) in closed or _EMPTY_TAG.match(text, start)
                if (
                    is_html
                    or is_html_tag(name.lower())
                    or name.partition(".")[0] in ("c", "v")
                    or not is_closed
                ):
                    continue
                found = list(xml_values(cursor))
            elif kind == "table":
                found, cursor.position = table_values(text, start, _is_header)
                if not found:
                    continue
            elif kind == "card":
                found = list(card_values(cursor))
            elif kind == "sql":
                if not STATEMENT.match(text, start):
                    continue
                found = list(map(_as_pasted, sql.statement() or ()))
            elif found := _yaml(opening[kind or 0], opening.start(kind or 0)):
                cursor.position = opening.end()
            else:
                raise ValueError
        except ValueError:
            failures += 1
            continue
        yield start, (position := cursor.position), found


def _as_pasted(value: ParsedValue) -> ParsedValue:
    is_id = without_positions(value.column).lower().endswith(".id")
    return value._replace(is_row_number=is_id and bool(_ROW_NUMBER.fullmatch(value.spelled)))


def _is_header(headings: Sequence[str], below: Sequence[str]) -> bool:
    """Tell "name,phone" from a form's "Name,Ann", from prose, and from a list of fields in code."""
    if not 1 < len(headings) <= _MOST_HEADINGS or any(len(each.split()) > 4 for each in headings):
        return False
    is_familiar = sum(map(is_familiar_heading, headings)) >= max(2, len(headings) / 3)
    return is_familiar and not is_all_label(below[0]) and not all(map(is_plain_heading, below))


def _yaml(text: str, shift: int) -> list[ParsedValue]:
    """Return nothing unless the text is YAML with a mapping or a list."""
    from fairveil.text.structure.yaml import yaml_values

    try:
        values = list(yaml_values(text, shift))
    except ValueError:
        return []
    return values if any(value.column for value in values) else []


def _read(walker: Walker, values: Iterable[ParsedValue], above: str) -> ValueDocument:
    """Return the segments that are worth scanning. The slot of each is its value."""
    for value in values:
        joiner = "." if above and value.column[:1] not in ("", ".", "[") else ""
        column = above + joiner + value.column or "text"
        text = Digits(value.text) if value.quoting.is_number else value.text
        walker.add(text, tuple(without_positions(column).split(".")), column, value)
    return walker.finish(None)


def _largest_like(number: str) -> str:
    """Return the largest stand-in that a key up to ``number`` can get, in its integer type."""
    limits = (2**bits - 1 for bits in (15, 31, 63) if int(number) < 2**bits)
    return str(min([10 ** len(number) - 1, *limits]))


def _is_plain_key(value: ParsedValue) -> bool:
    text = value.text.strip("*`") if value.is_key else ""
    return bool(text and (_IDENTIFIER.fullmatch(text) or is_familiar_heading(text)))
