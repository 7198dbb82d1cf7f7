"""Find the strings of one JSON value, and spell their replacements as the value would."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from fairveil.io.columns.labels import beside, labelled
from fairveil.io.columns.selection import (
    Columns,
    KeyPath,
    is_short_number,
    offset_field,
    unannounced,
)
from fairveil.io.splicing import TextRecord
from fairveil.limits import NESTING
from fairveil.text.document import Segment

# Objects become tuples of pairs, which keeps duplicate keys. Numbers become their spelling.
DECODER = json.JSONDecoder(object_pairs_hook=tuple, parse_int=str.encode, parse_float=str.encode)

_STRING_OR_NUMBER = re.compile(r'"(?>[^"\\]++|\\.)*+"|-?[0-9][-+.0-9eE]*+')
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
_MUST_ESCAPE = re.compile(r'["\\\x00-\x1f\ud800-\udfff]')
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")


@dataclass(slots=True)
class JsonRecord(TextRecord):
    """``ordinals`` tells for each field how many keys, strings and numbers come before it."""

    ordinals: list[int]

    def splices(self, changes: Mapping[int, str]) -> Iterator[tuple[int, int, str]]:
        texts = {self.ordinals[number]: text for number, text in changes.items()}
        is_ascii_only = self.raw.isascii() and "\\u" in self.raw
        for ordinal, match in enumerate(_STRING_OR_NUMBER.finditer(self.raw)):
            if (text := texts.pop(ordinal, None)) is None:
                continue
            is_number = match[0][0] != '"' and _NUMBER.fullmatch(text)
            yield *match.span(), text if is_number else _spell(text, match[0], is_ascii_only)
            if not texts:
                return


class RecordMaker:
    """Turns values parsed by `DECODER` into records. ``within`` leads to where they stand.

    A value that is a list is a row under ``headings``, if there are any. If ``is_chat``,
    each value is a message that may answer the one before.
    """

    def __init__(self, columns: Columns, within: KeyPath = ()) -> None:
        self.headings: Sequence[str] = ()
        self.is_chat = False
        self._previous: list[Segment] = []
        self._columns = columns
        self._within = within
        for key in within:
            columns.note_label("JSON keys", key)
            columns.spans.note_wrapper(key)
        self._has_spans = bool(columns.spans)
        self._fields: dict[int, Segment] = {}
        self._short_numbers: list[int] = []
        self._group: list[str] = []

    def record(self, value: object, lead: str, raw: str) -> JsonRecord:
        """Return the record for ``value``, whose keys, strings and numbers are those of ``raw``.

        Raises `RecursionError` past the limit on nesting.
        """
        self._fields, self._short_numbers, self._group = {}, [], []
        if isinstance(value, str):
            self._visit(value, ("text",), "text", 0, 0)
        else:
            self._visit(value, (), "", 0, 0)
        ordinals, segments = list(self._fields), list(self._fields.values())
        if self.headings:
            headings = {f"[{at}]": heading for at, heading in enumerate(self.headings)}
            segments = [beside(headings.get(field.column, ""), field) for field in segments]
        if self.is_chat:
            previous, self._previous = self._previous, segments
            segments = labelled([*previous, *segments])[len(previous) :]
        if self._short_numbers:
            dropped = unannounced(segments, self._short_numbers)
            segments = [field for at, field in enumerate(segments) if at not in dropped]
            ordinals = [ordinal for at, ordinal in enumerate(ordinals) if at not in dropped]
        return JsonRecord(segments, lead, raw, ordinals, group=self._columns.group_of(self._group))

    def _visit(self, value: object, path: KeyPath, column: str, ordinal: int, depth: int) -> int:
        is_grouped = self._columns.selection.group and not isinstance(value, tuple | list)
        if is_grouped and self._columns.is_group(path, self._within):
            self._group.append(value.decode() if isinstance(value, bytes) else str(value))
            self._columns.choose(path, self._within)
        if isinstance(value, str):
            self._string(value, path, column, ordinal)
            return ordinal + 1
        if depth >= NESTING and isinstance(value, tuple | list):
            raise RecursionError
        if isinstance(value, tuple) and value:
            for key, item in value:
                self._columns.note_label("JSON keys", key)
                inner = f"{column}.{key}" if column else key
                ordinal = self._visit(item, (*path, key), inner, ordinal + 1, depth + 1)
        elif isinstance(value, list) and value:
            for index, item in enumerate(value):
                ordinal = self._visit(item, path, f"{column}[{index}]", ordinal, depth + 1)
        else:
            self._columns.note_empty(path, self._within)
        if not isinstance(value, bytes):
            return ordinal
        self._number(value, path, column, ordinal)
        return ordinal + 1

    def _string(self, text: str, path: KeyPath, column: str, ordinal: int) -> None:
        if (role := self._columns.choose(path, self._within)) is False:
            return
        if not self._columns.is_wanted(text, role, column):
            if not is_short_number(text):
                return
            self._short_numbers.append(len(self._fields))
        self._fields[ordinal] = Segment(column, text, role)

    def _number(self, digits: bytes, path: KeyPath, column: str, ordinal: int) -> None:
        if self._has_spans and self._columns.holds_offsets(path, self._within):
            if field := offset_field(column, digits.decode()):
                self._fields[ordinal] = field
        elif self._columns.selection.every_value:
            # A table that is saved again as JSON has numbers where it had strings of digits.
            self._string(digits.decode(), path, column, ordinal)
        # Most numbers are small or have decimals, and can be passed without a look at their key.
        elif len(digits) > 2 and (b"." not in digits or digits.endswith(b"0")):
            self._columns.note_number(path, digits, self._within)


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
