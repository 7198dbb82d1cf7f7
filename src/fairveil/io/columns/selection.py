"""Decide which strings of a record are scanned, and which of them are names."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from fairveil.errors import FairveilError
from fairveil.io.columns.annotations.keys import (
    implied_span,
    is_pair,
    is_usual_span,
    is_usual_text,
    may_annotate,
)
from fairveil.io.columns.labels import (
    announces_number,
    classify_column,
    column_content,
    holds_person_keys,
    is_date_part,
    name_heading,
    names_conversation,
)
from fairveil.io.columns.matching import (
    REMEMBERED_COLUMNS,
    MentionedNames,
    SpanColumn,
    SpanColumns,
    covers,
    without_positions,
)
from fairveil.io.columns.names import NameTable, OneToOne, Rename
from fairveil.io.columns.places import place_of
from fairveil.io.nested import TIMED_TEXT
from fairveil.io.typed import first_of_range
from fairveil.text.document import (
    Document,
    Edits,
    Label,
    Layout,
    NameRole,
    Segment,
    group_key,
    holds_text,
)
from fairveil.text.spans import BIRTH_DATE, COORDINATES, PERSON, PERSON_KEY, Edit, apply_edits

KeyPath = tuple[str, ...]
"""The keys that lead to a value. Positions in lists are left out."""

Choice = NameRole | Literal[False] | None
"""A column's role, None for ordinary text, or False if it is not selected."""

HELD_RECORDS = 10_000
_MOST_OUTERMOST = 500
_HELD_CHARACTERS = 50_000_000
_DAY = re.compile(r"(?i)day|month|\b(?:dd|mm)\b|_(?:dd|mm)|jour|mois|tag|monat|d[ií]a|mes")
_MESSAGE = re.compile(
    r"(?i)(?:\]\.(?:content|text|message|body|value|utterance)"
    r"|(?:messages|turns|dialog|dialogue|conversation|utterances)\[\d+\])\Z"
)
_BASE64 = re.compile(r"(?:data:application/x-bytes;base64,)?[A-Za-z0-9+/]++={0,2}")
_VECTOR = re.compile(r"(?i)(?:embed(?:ding)?|vector|(?<![a-z])(?:emb|vec))s?(?![a-z])")


@dataclass(frozen=True)
class Selection:
    """The values of ``--column``, ``--skip-column``, ``--name-column`` and ``--span-column``.

    ``group`` is the column that ties rows together. Without one,
    a column such as "conversation_id" does so if the selection ``finds_group``. ``kinds`` has the
    columns of ``--column-kind`` with their kinds, and ``table`` is the file's name, given if keys
    of people are sought. Columns of the kinds in ``numbers``, such as "age", are read too.
    The columns of ``quasi`` only have to exist.
    A name covers a column and all that is nested under it. The longest name that fits decides.
    With ``every_value``, blanks, numbers and nulls that are stored as strings are fields too.
    A file that ``is_one_of_many`` need not have the skipped columns.
    A restore has the ``originals`` of the headings and keys that were replaced.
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
    numbers: frozenset[str] = frozenset()
    originals: Mapping[str, str] = field(default_factory=dict)
    quasi: tuple[str, ...] = ()
    removes_pictures: bool = False

    def __post_init__(self) -> None:
        spans = [SpanColumn.parse(option).name for option in self.spans]
        for name in self.skip:
            if name in (*self.columns, *self.names, *dict(self.kinds), *spans):
                raise FairveilError(f"The column {name!r} is both selected and skipped: pick one.")

    def stored(self) -> dict[str, Any]:
        """Return what a vault's header holds."""
        keys = ("columns", "skip", "names", "spans", "every_value", "is_one_of_many")
        columns = (*self.columns, *dict(self.kinds)) if self.columns else ()
        return {key: getattr(self, key) for key in keys} | {"columns": columns}

    @property
    def has_booleans(self) -> bool:
        """They identify nobody alone, and are read only for counting unique rows."""
        return self.every_value and bool(self.quasi)

    @property
    def mentioned(self) -> tuple[str, ...]:
        """Every column that an option names."""
        spans = map(SpanColumn.parse, self.spans)
        linked = (name for span in spans for name in (span.name, span.text) if name)
        others = (*dict(self.kinds), *linked, *self.quasi, *filter(None, [self.group]))
        return (*self.columns, *self.skip, *self.names, *others)


class Columns:
    """A selection at work on one input. It learns the input's columns as they come.

    ``layout`` holds the guesses that the reader must take over from an earlier reading, if any.
    """

    def __init__(
        self,
        selection: Selection,
        layout: Layout | None = None,
        notices: list[str] | None = None,
        rename: Rename | None = None,
    ) -> None:
        self.selection = selection
        self.layout = layout or {}
        self.notices = [] if notices is None else notices
        self.names = NameTable(rename, selection.originals)
        self.spans = SpanColumns(selection.spans)
        self.unscanned: set[str] = set()
        """The columns that are left out, but read in case they annotate a scanned text."""
        self.name_columns: list[str] = []
        self.outermost: dict[str, bool] = {}
        """The columns met that are not nested, and whether each is selected."""
        optional = (*selection.skip, *dict(selection.kinds), *selection.quasi)
        optional = optional if selection.is_one_of_many else ()
        optional += (selection.group,) if selection.finds_group and selection.group else ()
        self._required = MentionedNames(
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
        choice = self._choices(path, within)
        if len(path) == 1 and len(self.outermost) < _MOST_OUTERMOST:
            self.outermost[path[0]] = choice is not False
        return choice

    def is_wanted(self, text: str, role: NameRole | None, column: str = "") -> bool:
        """Tell whether a string in a selected column is a field.

        In a span column, each is. So are three digits under a heading such as "zip", or as a
        message of a chat, where they may answer a question.
        """
        if self.selection.every_value:
            return True
        if holds_text(text, role):
            return len(text) < 64 or not (_VECTOR.search(column) and _BASE64.fullmatch(text))
        return self._is_announced(text, column)

    def _is_announced(self, text: str, column: str) -> bool:
        if (self._kinds and self._kinds.get(place_of(column).path, "text") != "text") or (
            _is_short_identifier(column, self.selection.numbers) and any(map(str.isdecimal, text))
        ):
            return bool(text.strip())
        if len(text) > 2 and text.rstrip()[-1:].isdigit():
            is_reply = bool(self.selection.group or _MESSAGE.search(column))
            if is_reply or announces_number(tuple(column.split("."))):
                return True
        if self._is_span(column) or not any(map(str.isdecimal, text)):
            return self._is_span(column)
        # Any pair of whole numbers may be offsets, but few matrices are.
        span = implied_span(column)
        may_be_offset = span and (text.isdecimal() or is_usual_span(span) or not is_pair(column))
        return bool(may_be_offset or TIMED_TEXT.search(column))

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
        return "\0".join(filter(None, dict.fromkeys(map(group_key, values)))) or None

    def wants_numbers(self, column: str, largest: float) -> bool:
        """Tell whether any of many numbers can matter. Those of an embedding are never spelled."""
        if self.selection.every_value and (largest >= 1e3 or not column.endswith("]")):
            return True
        return largest >= 1e6 or self._is_announced("12.345678", column)

    def note_empty(self, path: KeyPath, within: KeyPath = ()) -> None:
        """Note a null or an empty list, which does not show what is nested there."""
        for names in (self._required, self.optional_names):
            if names.unmatched:
                names.note(_spellings(path, within), is_empty=True)

    def check(self, where: str = "The input has", *, is_whole: bool = True) -> None:
        """Raise `FairveilError` if an option names a column that has not been met.

        If the whole input is known, a name under a column that is always empty is no mistake.
        """
        self._required.check(where, is_whole=is_whole)

    def checked(self, records: Iterator[Document]) -> Iterator[Document]:
        """Hold records back until each named column has appeared, so that a typo leaks nothing."""
        held: list[Document] = []
        characters = 0
        for record in records:
            held.append(record)
            characters += record.size()
            if not self._required.unmatched:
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

    def _decide(self, path: KeyPath, within: KeyPath) -> Choice:
        spellings = _spellings(path, within)
        self._required.note(spellings, is_empty=False)
        self.optional_names.note(spellings, is_empty=False)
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
        is_skipped = len(closest(self.selection.skip)) > len(selected)
        if is_left_out and not (is_skipped or self.spans) and may_annotate(path):
            self.unscanned.add(".".join(path))
            self.spans.is_text_left_out |= is_usual_text(path[-1])
            return None
        if is_left_out or is_skipped:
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
def _is_short_identifier(column: str, kinds: frozenset[str]) -> bool:
    """Tell whether any number in ``column`` may identify someone, as a day of birth does."""
    is_key = holds_person_keys(column)
    is_birth = classify_column(column).kind == BIRTH_DATE and _DAY.search(column)
    is_date = is_birth or is_date_part(column, kinds)
    return bool(is_date) or is_key or column_content(column) in (COORDINATES, *kinds)


class KeyColumns:
    """Keeps the keys among the values, such as those of ``--group``, one to one."""

    def __init__(self, columns: Columns) -> None:
        self._columns, self._table = columns, OneToOne()

    def fitted(self, document: Document, edits: Edits) -> Edits:
        """Return the edits that are written. Call it once for each document, in order."""
        if self._columns.selection.every_value or not (any(edits) or self._table.changed):
            return edits
        settled = list(edits)
        for number, segment in enumerate(document.segments):
            is_group = segment.type == "text" and self._columns.is_group((segment.column,))
            if is_group or segment.type == "key":
                new = apply_edits(segment.text, edits[number])
                if (unique := self._table.settle(segment.text, new)) != new:
                    settled[number] = [Edit(0, len(segment.text), unique)]
            elif segment.type in ("number", "date") and edits[number]:
                new = apply_edits(segment.text, edits[number])
                if (first := first_of_range(new, segment.type)) != new:
                    settled[number] = [Edit(0, len(segment.text), first)]
        return document.fitted(settled)


def is_short_number(text: str) -> bool:
    """Tell whether ``text`` is a number that identifies someone only if its label says so."""
    return len(text) > 2 and text.strip().isdecimal()


@lru_cache(maxsize=4096)
def _is_under(name: str, path: KeyPath, within: KeyPath) -> bool:
    return covers(name, _spellings(path, within))


def _spellings(path: KeyPath, within: KeyPath) -> set[str]:
    return {without_positions(".".join(keys)) for keys in (path, within + path)}
