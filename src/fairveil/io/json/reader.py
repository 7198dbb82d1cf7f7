"""JSON Lines and JSON documents. Their content tells them apart, since extensions often lie."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fairveil.io.columns.labels import are_headings, is_all_label
from fairveil.io.columns.places import is_chat, is_header
from fairveil.io.columns.selection import Columns, KeyPath
from fairveil.io.json.cursor import JsonCursor
from fairveil.io.json.values import DECODER, RecordMaker
from fairveil.io.splicing import TextReader, TextRecord
from fairveil.io.storage.decoding import TextInput
from fairveil.limits import RECORD_SIZE, nested_too_deeply
from fairveil.text.document import Document, Layout

# An object that maps IDs to records must stream too. A count, unlike a size, survives rewriting.
MEMBERS_IN_A_RECORD = 1000
_OPENING = re.compile(r'(?>\[\s*+)*+\{\s*+["}]|(?>\[\s*+)++"(?>[^"\\\n]|\\.)*+"\s*+[,\]]')


def looks_like_json(sample: str) -> bool:
    """Tell JSON from prose that merely begins with a bracket, such as "[1] See below"."""
    sample = sample.lstrip()
    if _OPENING.match(sample):
        return True
    end = _end_of_first_value(sample) if sample.startswith("[") else None
    return end is not None and sample[end:].lstrip()[:1] in ("", "[")


class JsonReader(TextReader):
    """Reads a series of values, each a record, or one document that holds the records."""

    def __init__(self, text: TextInput, columns: Columns, format: str | None) -> None:
        super().__init__(text)
        self._columns = columns
        self._cursor = JsonCursor(text, DECODER, RECORD_SIZE)
        self._maker = RecordMaker(columns)
        guess = _is_series(text.sample.strip(), is_declared=format == "jsonl")
        self._is_series: bool = columns.layout.get("is_series", guess)
        own = ["json", "jsonl"] if self._is_series else ["json"]
        self.formats = frozenset([*own, format or "json"])

    def layout(self) -> Layout:
        return {**super().layout(), "format": "json", "is_series": self._is_series}

    def documents(self) -> Iterator[Document]:
        return self._columns.checked(self._read())

    def _read(self) -> Iterator[Document]:
        cursor = self._cursor
        try:
            if not self._is_series and cursor.peek() == "{":
                yield from self._members()
            while mark := cursor.peek():
                if mark == "[" and not self._is_series:
                    yield from self._elements(())
                else:
                    lead = cursor.take()
                    yield self._maker.record(cursor.value(), lead, cursor.take())
        except RecursionError:
            raise nested_too_deeply(cursor.place()) from None
        self.tail = cursor.take()

    def _elements(self, within: KeyPath, headings: Sequence[str] = ()) -> Iterator[TextRecord]:
        cursor = self._cursor
        maker = RecordMaker(self._columns, within)
        maker.headings = headings
        cursor.expect("[")
        while cursor.peek() != "]":
            cursor.element += 1
            lead, value = cursor.take(), cursor.value()
            if cursor.element == 1 and isinstance(value, tuple):
                keys = [*within, *(key for key, _ in value)]
                maker.is_chat = is_chat(keys) and not self._columns.selection.group
            record = maker.record(value, lead, cursor.take())
            if cursor.element == 1 and not headings and are_headings(first := _strings(value)):
                maker.headings = first
                record.segments = [
                    replace(f, is_label=is_all_label(f.text)) for f in record.segments
                ]
            yield record
            if not cursor.accept(","):
                break
        cursor.expect("]")
        cursor.element = 0

    def _members(self) -> Iterator[Document]:
        """Stream an object's arrays of records. Each run of other members is one more record."""
        cursor = self._cursor
        members: list[tuple[str, object]] = []
        lead = ""
        pieces: list[str] = []
        headings: list[str] = []
        cursor.expect("{")
        while cursor.peek() == '"':
            if not members:
                lead = cursor.take()
            key = str(cursor.value())
            cursor.expect(":")
            if cursor.peek() == "[" and cursor.peek(1) in ("{", "["):
                if members:
                    yield self._maker.record(tuple(members), lead, "".join(pieces))
                    members, pieces, lead = [], [], ""
                yield from _led_by(lead, self._elements((key,), headings))
            else:
                cursor.peek()
                members.append((key, cursor.value()))
                pieces.append(cursor.take())
                # As in pandas' "split" layout, where "columns" comes before "data".
                if is_header(key):
                    headings = _strings(members[-1][1])
                if len(members) == MEMBERS_IN_A_RECORD:
                    yield self._maker.record(tuple(members), lead, "".join(pieces))
                    members, pieces = [], []
            if not cursor.accept(","):
                break
        cursor.expect("}")
        if members:
            yield self._maker.record(tuple(members), lead, "".join(pieces))


def _strings(value: object) -> list[str]:
    items = value if isinstance(value, list) else []
    return [item if isinstance(item, str) else "" for item in items]


def _led_by(lead: str, records: Iterator[TextRecord]) -> Iterator[TextRecord]:
    first = next(records)
    first.lead = lead + first.lead
    yield first
    yield from records


def _is_series(sample: str, *, is_declared: bool) -> bool:
    end = _end_of_first_value(sample)
    if end is not None and end < len(sample):
        return True
    # An array of objects is a whole dataset, whatever the file is called.
    return is_declared and not re.match(r"\[\s*\{", sample)


def _end_of_first_value(sample: str) -> int | None:
    try:
        return DECODER.raw_decode(sample)[1]
    except (ValueError, RecursionError):
        return None
