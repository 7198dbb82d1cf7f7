"""JSON Lines and JSON documents. Their content tells them apart, since extensions often lie."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from fairveil.io.columns.labels import are_headings, beside, is_all_label, labelled
from fairveil.io.columns.names import NameTable
from fairveil.io.columns.places import is_chat, is_header
from fairveil.io.columns.selection import Columns, KeyPath
from fairveil.io.json.cursor import JsonCursor
from fairveil.io.reader import TextReader, TextRecord
from fairveil.io.storage.decoding import spellable
from fairveil.io.storage.inputs import Input
from fairveil.io.typed import Digits
from fairveil.io.values import Members, Relabel, Walker
from fairveil.limits import RECORD_SIZE, nested_too_deeply
from fairveil.text.document import Document, Edits, Segment
from fairveil.text.structure.values import as_number

DECODER = json.JSONDecoder(object_pairs_hook=Members, parse_int=Digits, parse_float=Digits)
# An object that maps IDs to records must stream too. A count, unlike a size, survives rewriting.
MEMBERS_IN_A_RECORD = 1000
_OPENING = re.compile(r'(?>\[\s*+)*+\{\s*+["}]|(?>\[\s*+)++"(?>[^"\\\n]|\\.)*+"\s*+[,\]]')
_SPEAKERS = frozenset("author from role sender sender_name speaker user".split())
_SPEECH = frozenset("body content message text utterance value".split())
_SCALAR = re.compile(r'"(?>[^"\\]++|\\.)*+"|[-\w][-+.\w]*+')
_STRING = re.compile(r'("(?>[^"\\]++|\\.)*+")(\s*+:)?')
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
_MUST_ESCAPE = re.compile(r'["\\\x00-\x1f\ud800-\udfff]')
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")


def looks_like_json(sample: str) -> bool:
    """Tell JSON from prose that merely begins with a bracket, such as "[1] See below"."""
    sample = sample.lstrip()
    if _OPENING.match(sample):
        return True
    end = _end_of_first_value(sample) if sample.startswith("[") else None
    return end is not None and sample[end:].lstrip()[:1] in ("", "[")


@dataclass(slots=True)
class JsonRecord(TextRecord):
    """``ordinals`` tells for each segment how many keys and scalars come before it."""

    ordinals: list[int]
    names: NameTable
    is_restored: bool

    def spelled(self, edits: Edits, encoding: str) -> str:
        return _with_new_keys(TextRecord.spelled(self, edits, encoding), self.names, encoding)

    def splices(self, changes: Mapping[int, str]) -> Iterator[tuple[int, int, str]]:
        texts = {self.ordinals[number]: text for number, text in changes.items()}
        is_ascii_only = self.raw.isascii() and "\\u" in self.raw
        for ordinal, match in enumerate(_SCALAR.finditer(self.raw)):
            if (text := texts.pop(ordinal, None)) is None:
                continue
            bare = match[0][0] != '"' and (as_number(text) if text else "null")
            # An original such as "+336" or "06" was text until another program saved it again.
            if self.is_restored and bare not in (text, "null"):
                bare = None
            yield *match.span(), bare or _spell(text, match[0], is_ascii_only)
            if not texts:
                return


class JsonReader(TextReader):
    """Reads a series of values, each a record, or one document that holds the records."""

    def __init__(self, opened: Input, columns: Columns, format: str) -> None:
        super().__init__(opened, columns, format)
        self._cursor = JsonCursor(self.text, DECODER, RECORD_SIZE)
        self._walker = Walker(columns)
        guess = _is_series(self.text.sample.strip(), is_declared=format == "jsonl")
        self._is_series: bool = columns.layout.get("is_series", guess)
        self.layout.update(format="json", is_series=self._is_series)
        self.formats |= {"json", "jsonl"} if self._is_series else {"json"}
        if not self._is_series and _is_one_document(self.text.sample):
            self.set_one_document()

    def renamed(self, between: str) -> str:
        return _with_new_keys(between, self.names, self.encoding)

    def records(self) -> Iterator[Document]:
        cursor = self._cursor
        try:
            if not self._is_series and cursor.peek() == "{":
                yield from self._members()
            while mark := cursor.peek():
                if mark == "[" and not self._is_series:
                    yield from self._elements(())
                else:
                    lead = cursor.take()
                    yield _record(self._walker, cursor.parse(), lead, cursor.take())
        except RecursionError:
            raise nested_too_deeply(cursor.place()) from None
        self.tail = cursor.take()

    def _elements(
        self, within: KeyPath, headings: Sequence[str] = (), lead: str = ""
    ) -> Iterator[TextRecord]:
        """Stream an array. A list in it is a row under ``headings``, if there are any."""
        cursor, walker = self._cursor, Walker(self.columns, within)
        for key in within:
            self.columns.spans.note_wrapper(key)
        previous: list[Segment] = []
        are_messages = False

        def relabel(segments: list[Segment]) -> list[Segment]:
            if headings:
                above = {f"[{at}]": heading for at, heading in enumerate(headings)}
                segments = [beside(above.get(each.column, ""), each) for each in segments]
            if are_messages:
                # A message may answer the one before.
                both, previous[:] = [*previous, *segments], segments
                return labelled(both)[len(both) - len(segments) :]
            return segments

        cursor.expect("[")
        while cursor.peek() != "]":
            cursor.element += 1
            lead, value = lead + cursor.take(), cursor.parse()
            if cursor.element == 1 and isinstance(value, Members):
                keys = [*within, *(key for key, _ in value)]
                are_messages = is_chat(keys) and not self.columns.selection.group
            record = _record(walker, value, lead, cursor.take(), relabel)
            if cursor.element == 1 and not headings and are_headings(first := _strings(value)):
                headings = first
                record.segments = [
                    replace(each, is_label=is_all_label(each.text)) for each in record.segments
                ]
            yield record
            lead = ""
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
            key = str(cursor.parse())
            cursor.expect(":")
            if cursor.peek() == "[" and cursor.peek(1) in ("{", "["):
                if members:
                    yield _record(self._walker, Members(members), lead, "".join(pieces))
                    members, pieces, lead = [], [], ""
                yield from self._elements((self.names.read(key),), headings, lead)
            else:
                cursor.peek()
                members.append((key, cursor.parse()))
                pieces.append(cursor.take())
                # As in pandas' "split" layout, where "columns" comes before "data".
                if is_header(key):
                    headings = _strings(members[-1][1])
                if len(members) == MEMBERS_IN_A_RECORD:
                    yield _record(self._walker, Members(members), lead, "".join(pieces))
                    members, pieces = [], []
            if not cursor.accept(","):
                break
        cursor.expect("}")
        if members:
            yield _record(self._walker, Members(members), lead, "".join(pieces))


def _record(
    walker: Walker, value: object, lead: str, raw: str, relabel: Relabel = list
) -> JsonRecord:
    read = walker.read(value, relabel)
    names, is_restored = walker.columns.names, walker.columns.selection.every_value
    return JsonRecord(read.segments, lead, raw, read.slots, names, is_restored, group=read.group)


def _with_new_keys(raw: str, names: NameTable, encoding: str) -> str:
    def rename(string: re.Match[str]) -> str:
        if not string[2] or (new := names.written(old := json.loads(string[1]))) == old:
            return string[0]
        return _spell(spellable(new, encoding), string[1], "\\u" in string[1]) + string[2]

    return _STRING.sub(rename, raw) if '"' in raw and names.has_changes() else raw


def _spell(text: str, old: str, is_ascii_only: bool) -> str:
    """Write ``text`` as a JSON string that escapes what ``old`` escaped, in the same way."""
    spellings = {char: json.dumps(char)[1:-1] for char in set(_MUST_ESCAPE.findall(text))}
    if is_ascii_only:
        spellings |= {char: json.dumps(char)[1:-1] for char in set(_BEYOND_ASCII.findall(text))}
    if "\\" in old:
        unescaped = set(_ESCAPE.sub("", old[1:-1]))
        for escape in dict.fromkeys(_ESCAPE.findall(old)):
            char = json.loads(f'"{escape}"')
            if char not in unescaped:
                spellings[char] = escape
    return f'"{text.translate(str.maketrans(spellings)) if spellings else text}"'


def _strings(value: object) -> list[str]:
    items = value if isinstance(value, list) else []
    return [item if type(item) is str else "" for item in items]


def _is_one_document(sample: str) -> bool:
    """Tell an object, or the messages of one chat or transcript, from an array of rows."""
    sample = sample.lstrip()
    first = sample.removeprefix("[").lstrip()
    if not sample.startswith("[") or not first.startswith("{") or not _end_of_first_value(first):
        return sample.startswith("{")
    keys = {key.lower() for key, value in DECODER.raw_decode(first)[0] if isinstance(value, str)}
    return "word" in keys or not (_SPEAKERS.isdisjoint(keys) or _SPEECH.isdisjoint(keys))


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
