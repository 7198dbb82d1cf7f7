"""Decide which strings of a record are scanned, and which of them are names."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from fairveil.errors import FairveilError
from fairveil.io.columns.annotations.keys import (
    SpanColumn,
    SpanColumns,
    is_usual_text,
    without_positions,
)
from fairveil.io.columns.copied_text import CopiedText
from fairveil.io.columns.labels import (
    announces_number,
    classify_column,
    column_content,
    name_heading,
    names_conversation,
)
from fairveil.io.columns.matching import REMEMBERED_COLUMNS, MentionedNames, covers
from fairveil.io.columns.places import place_of
from fairveil.text.document import (
    OTHER,
    Document,
    Label,
    Layout,
    NameRole,
    Segment,
    group_key,
    holds_text,
    notify,
)
from fairveil.text.spans import BIRTH_DATE, COORDINATES, PERSON, PERSON_KEY

KeyPath = tuple[str, ...]
"""The keys that lead to a value. Positions in lists are left out."""

Choice = NameRole | Literal[False] | None
"""A column's role, None for ordinary text, or False if it is not selected."""

HELD_RECORDS = 10_000
_HELD_CHARACTERS = 50_000_000
_DAY = re.compile(r"(?i)day|month|\b(?:dd|mm)\b|_(?:dd|mm)|jour|mois|tag|monat|d[ií]a|mes")
_MESSAGE = re.compile(
    r"(?i)(?:\]\.(?:content|text|message|body|value|utterance)"
    r"|(?:messages|turns|dialog|dialogue|conversation|utterances)\[\d+\])\Z"
)
_COPIED_NUMBERS = (
    "Values that may be phones, cards, postcodes or the like were copied, because they are "
    "stored as numbers: store them as strings to have them replaced."
)
_COPIED_DATES = (
    "Dates of birth were copied, because they are stored as dates: store them as strings to have "
    "them replaced."
)


@dataclass(frozen=True)
class Selection:
    """The values of ``--column``, ``--skip-column``, ``--name-column`` and ``--span-column``.

    ``group`` is the column that ties rows together. It is kept as it is. Without one,
    a column such as "conversation_id" does so if the selection ``finds_group``. ``kinds`` has the
    columns of ``--column-kind`` with their kinds, and ``table`` is the file's name, given if keys
    of people are sought.
    A name covers a column and all that is nested under it. The longest name that fits decides.
    With ``every_value``, blanks, numbers and nulls that are stored as strings are fields too.
    A file that ``is_one_of_many`` need not have the skipped columns.
    """

    columns: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    spans: tuple[str, ...] = ()
    every_value: bool = False
    is_one_of_many: bool = False
    group: str = ""
    finds_group: bool = False
    kinds: tuple[tuple[str, str], ...] = ()
    table: str | None = None

    def __post_init__(self) -> None:
        spans = [SpanColumn.parse(option).name for option in self.spans]
        for name in self.skip:
            if name in (*self.columns, *self.names, *dict(self.kinds), *spans):
                raise FairveilError(f"The column {name!r} is both selected and skipped: pick one.")
        if self.group in (*self.columns, *self.names, *spans) and self.group:
            raise FairveilError(
                f"The column {self.group!r} is the group's, which is kept as it is: "
                "do not select it, or group by another."
            )

    def stored(self) -> dict[str, Any]:
        """Return what a vault's header holds. To a restore, the group's column is skipped."""
        skip = (*self.skip, self.group) if self.group else self.skip
        keys = ("columns", "skip", "names", "spans", "every_value", "is_one_of_many")
        columns = (*self.columns, *dict(self.kinds)) if self.columns else ()
        return {key: getattr(self, key) for key in keys} | {"skip": skip, "columns": columns}

    @property
    def mentioned(self) -> tuple[str, ...]:
        """Every column that an option names."""
        spans = map(SpanColumn.parse, self.spans)
        linked = (name for span in spans for name in (span.name, span.text) if name)
        others = (*dict(self.kinds), *linked, *filter(None, [self.group]))
        return (*self.columns, *self.skip, *self.names, *others)


class Columns:
    """A selection at work on one input. It learns the input's columns as they come.

    ``layout`` holds the guesses that the reader must take over from an earlier reading, if any.
    """

    def __init__(
        self, selection: Selection, layout: Layout | None = None, notices: list[str] | None = None
    ) -> None:
        self.selection = selection
        self.layout = layout or {}
        self.notices = [] if notices is None else notices
        self.labels = CopiedText()
        self.spans = SpanColumns(selection.spans)
        self.name_columns: list[str] = []
        optional = (*selection.skip, *dict(selection.kinds)) if selection.is_one_of_many else ()
        optional += (selection.group,) if selection.finds_group and selection.group else ()
        self._names = MentionedNames(
            (n for n in selection.mentioned if n not in optional), self.spans
        )
        self.optional_names = MentionedNames(optional, self.spans)
        self.conversation_column = ""
        self._kinds: dict[str, str] = {}
        self._choices = lru_cache(maxsize=REMEMBERED_COLUMNS)(self._decide)

    def choose(self, path: KeyPath, within: KeyPath = ()) -> Choice:
        """Return how the column at ``path`` is treated, and note that it exists.

        ``within`` leads to the records, as "data" in ``{"data": [...]}``. Options may omit it.
        """
        return self._choices(path, within)

    def is_wanted(self, text: str, role: NameRole | None, column: str = "") -> bool:
        """Tell whether a string in a selected column is a field.

        In a span column, each is. So are three digits under a heading such as "zip", or as a
        message of a chat, where they may answer a question.
        """
        if self.selection.every_value or holds_text(text, role):
            return True
        if (self._kinds and self._kinds.get(place_of(column).path, "text") != "text") or (
            _is_short_identifier(column) and any(map(str.isdecimal, text))
        ):
            return bool(text.strip())
        if len(text) > 2 and text.rstrip()[-1:].isdigit():
            is_reply = bool(self.selection.group or _MESSAGE.search(column))
            if is_reply or announces_number(tuple(column.split("."))):
                return True
        return self._is_span(column)

    def segment(self, column: str, text: str, role: NameRole | None) -> Segment:
        """Return the segment for a wanted string, with what an option or the table says of it."""
        match self._kinds and self._kinds.get(place_of(column).path):
            case "text":
                return Segment(column, text, option="text")
            case "drop":
                return Segment(column, text, role, option="drop")
            case str(kind) if kind != PERSON:
                return Segment(column, text, label=Label((kind,), is_whole=True))
        return Segment(column, text, role)

    def is_group(self, path: KeyPath, within: KeyPath = ()) -> bool:
        """Tell whether the value at ``path`` is the group's, or a part of that."""
        group = self.selection.group
        return bool(group) and _is_under(group, path, within)

    def group_of(self, values: Iterable[object]) -> str | None:
        """Return `Document.group`, given a record's values in the group's column."""
        keys = [key for key in dict.fromkeys(map(group_key, values)) if key is not None]
        for key in keys:
            # IDs have digits, and there are too many to scan.
            if "@" in key or not any(map(str.isdecimal, key)):
                self.note_label("values that rows are grouped by", key)
        return "\0".join(keys) or None

    def holds_offsets(self, path: KeyPath, within: KeyPath = ()) -> bool:
        """Tell whether the numbers at ``path`` are the offsets of annotations."""
        if not self.selection.spans:
            return False
        return self.choose(path, within) is None and self._is_span(".".join(path))

    def note_number(self, path: KeyPath, number: Any, within: KeyPath = ()) -> None:
        """Report a number that may identify someone. No stand-in is sure to fit its type."""
        with suppress(OverflowError, ValueError):
            size = abs(float(number))
            if size.is_integer() and size >= _least_identifier(path):
                self._report(_COPIED_NUMBERS, path, within)

    def note_numbers(self, path: KeyPath, numbers: Any) -> None:
        """Like `note_number`, for a NumPy array."""
        # 16-bit floats cannot even be compared with a million.
        if numbers.dtype.kind in "iuf" and numbers.dtype != "float16":
            large = numbers[abs(numbers) >= _least_identifier(path)]
            for number in large[large == large.round()][:1]:
                self.note_number(path, number)

    def note_date(self, path: KeyPath) -> None:
        """Report a value that is stored as a date, if it is someone's date of birth."""
        if classify_column(".".join(path)).kind == BIRTH_DATE:
            self._report(_COPIED_DATES, path)

    def note_label(self, place: str, text: str) -> None:
        """Note text that is copied as it is. ``place`` is a plural noun, such as "JSON keys"."""
        self.labels.note(place, text)

    def note_headings(self, headings: Iterable[str]) -> None:
        for heading in headings:
            self.note_label("column headings", heading)

    def take_labels(self) -> list[tuple[str, str]]:
        """Return, as ``(place, text)``, what has been copied unscanned since the last call."""
        return self.labels.take(self.notices)

    def note_empty(self, path: KeyPath, within: KeyPath = ()) -> None:
        """Note a null or an empty list, which does not show what is nested there."""
        for names in (self._names, self.optional_names):
            if names.unmatched:
                names.note(_spellings(path, within), is_empty=True)

    def check(self, where: str = "The input has", *, is_whole: bool = True) -> None:
        """Raise `FairveilError` if an option names a column that has not been met.

        If the whole input is known, a name under a column that is always empty is no mistake.
        """
        self._names.check(where, is_whole=is_whole)

    def checked(self, records: Iterator[Document]) -> Iterator[Document]:
        """Hold records back until each named column has appeared, so that a typo leaks nothing."""
        held: list[Document] = []
        characters = 0
        for record in records:
            held.append(record)
            characters += record.size()
            if not self._names.unmatched:
                break
            if len(held) >= HELD_RECORDS or characters >= _HELD_CHARACTERS:
                self.check(f"The first {len(held):,} records have", is_whole=False)
        if held:
            self.check()
        yield from held
        held.clear()
        yield from records

    def _is_span(self, column: str) -> bool:
        return bool(self.selection.spans and self.spans.find(column))

    def _report(self, notice: str, path: KeyPath, within: KeyPath = ()) -> None:
        if not self.selection.every_value and self.choose(path, within) is not False:
            notify(self.notices, notice)

    def _decide(self, path: KeyPath, within: KeyPath) -> Choice:
        spellings = _spellings(path, within)
        self._names.note(spellings, is_empty=False)
        self.optional_names.note(spellings, is_empty=False)
        if self.is_group(path, within):
            return False
        if (
            len(path) == 1
            and names_conversation(path[0])
            and path[0] not in self.selection.mentioned
        ):
            self.conversation_column = self.conversation_column or path[0]

        def closest(names: tuple[str, ...]) -> str:
            fitting = (name for name in names if covers(name, spellings))
            return max(fitting, key=len, default="")

        if self.selection.spans and (found := self.spans.find(".".join(path))):
            skipped = closest(self.selection.skip)
            return False if skipped and skipped.count(".") + 1 >= found[1] else None
        kinds = dict(self.selection.kinds)
        selected = closest((*self.selection.columns, *self.selection.names, *kinds))
        is_left_out = bool(self.selection.columns) and not selected
        if is_left_out or len(closest(self.selection.skip)) > len(selected):
            self.spans.is_text_left_out |= any(map(is_usual_text, path[-1:]))
            return False
        # Only the heading is reported, since the keys above it may be people's names.
        heading, role = name_heading(within + path) or ("", None)
        if kind := kinds.get(selected) or self._key_kind(path, within):
            self._kinds[".".join(path)] = kind
            heading, role = (selected, role or "full") if kind == PERSON else ("", None)
        else:
            self._kinds.pop(".".join(path), None)
        if forced := closest(self.selection.names):
            heading, role = forced, role or "full"
        if role and heading not in self.name_columns and len(self.name_columns) < 100:
            self.name_columns.append(heading)
        return role

    def _key_kind(self, path: KeyPath, within: KeyPath) -> str | None:
        """The "id" of a table of customers is the "customer_id" of other tables."""
        column = ".".join([*(within or [self.selection.table or ""]), *path])
        is_id = len(path) == 1 and path[0].lower() in ("id", "_id", "uuid")
        is_key = is_id and self.selection.table is not None and column_content(column) == PERSON_KEY
        return PERSON_KEY if is_key else None


@lru_cache(maxsize=4096)
def _is_short_identifier(column: str) -> bool:
    """Tell whether any number in ``column`` may identify someone, as a day of birth does."""
    is_birth = classify_column(column).kind == BIRTH_DATE and _DAY.search(column)
    return bool(is_birth) or column_content(column) in (PERSON_KEY, COORDINATES)


def is_short_number(text: str) -> bool:
    """Tell whether ``text`` is a number that identifies someone only if its label says so."""
    return len(text) > 2 and text.strip().isdecimal()


@lru_cache(maxsize=4096)
def _least_identifier(path: KeyPath) -> float:
    """Return the smallest whole number that may identify someone at ``path``."""
    if classify_column(".".join(path)).kind == OTHER:
        return math.inf
    return 100 if announces_number(path) else 1_000_000


@lru_cache(maxsize=4096)
def _is_under(name: str, path: KeyPath, within: KeyPath) -> bool:
    return covers(name, _spellings(path, within))


def _spellings(path: KeyPath, within: KeyPath) -> set[str]:
    return {without_positions(".".join(keys)) for keys in (path, within + path)}
