"""What every format gives and takes: records of strings."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from fairveil.text.spans import PERSON, Edit, apply_edits

Edits = Sequence[Sequence[Edit]]
"""For each segment of a document, the edits of its text: sorted, and free of overlaps."""
NameRole = Literal["given", "family", "full"]
ValueType = Literal["text", "number", "date", "key", "drawn"]
"""How a value is stored. A "key" ties records together, so it is replaced one to one.

What is "drawn", in a PDF or a picture, cannot be restored.
"""
NOT_RESTORED = "PDFs and pictures that were copied, as they cannot be restored"
Layout = Mapping[str, Any]
"""The guesses made in reading a file. It fits in JSON, and holds no text from the data."""

_NUMBER_OR_BLANK = re.compile(r"\s*+(?:[-+]?[0-9.]++(?:[eE][-+]?[0-9]++)?)?\s*+")
# Seven digits make a local phone number, and "06.12.34.56.78" is a French one. Decimals are not.
_LONG_NUMBER = re.compile(
    r"""\s*+(?:\.{2,}+)?
    (?:\+?[0-9]{7,}+(?:\.0++)? | [1-9]\.[0-9]{6,18}+[eE]\+?(?:0?[6-9]|1[0-8])
      | \+?(?=.{8})[0-9]++(?>\.[0-9]++){2,}+
      | \+[1-9][0-9]{0,2}\.[0-9]{9,10}  # as WHOIS writes a phone number
    )\.*+\s*+""",
    re.VERBOSE,
)
_NULLS = frozenset(["NaN", "N/A", "n/a", "null", "NULL"])
_NO_GROUP = _NULLS | {"", "None", "nan", "<NA>", "NaT"}
_WHOLE_FLOAT = re.compile(r"\A(-?[0-9]+)\.0\Z")
_BOOLEANS = frozenset(["true", "True", "TRUE", "false", "False", "FALSE"])


Quotes = Literal["", "json", "ascii json", "'"]
"""How a string is spelled inside a cell: as it is, as JSON, or between Python's quotes."""


@dataclass(frozen=True, slots=True)
class OffsetLink:
    """Characters ``at`` of a field give one fact about ``span`` of the field numbered ``target``.

    A number that was off by ``error``, as an inclusive end is by -1, stays off by as much.
    """

    at: tuple[int, int]
    fact: Literal["start", "end", "length", "quote"]
    target: int
    span: tuple[int, int]
    error: int = 0
    quoting: Quotes = ""


@dataclass(frozen=True, slots=True)
class Annotation:
    """What a field of a span column is made of. All but ``links`` and ``prose`` stays as it is."""

    links: tuple[OffsetLink, ...] = ()
    prose: tuple[tuple[int, int, Quotes], ...] = ()
    """The stretches that are scanned like any text, such as a comment among a cell's offsets."""
    has_formula_guard: bool = False
    """Whether the writer puts an apostrophe before a text that would become a formula."""


class Label(NamedTuple):
    """What a heading, key, row label or question says of a value.

    ``kinds`` has the kind announced, or `OTHER`, or nothing. A question may ask for several.
    """

    kinds: tuple[str, ...] = ()
    is_partial: bool = False
    """The value may be a short part: a postcode, a card's security code, the last digits."""
    is_question: bool = False
    """The value is a reply. It may be a sentence around what was asked for, or no answer."""
    is_whole: bool = False
    """All of the value is known to be of that kind, or with `OTHER` to hold no name."""

    @property
    def kind(self) -> str:
        """The likeliest kind, or ""."""
        return self.kinds[0] if self.kinds else ""

    @property
    def is_identifier(self) -> bool:
        """Whether it announces something other than a name, or a number that names nobody."""
        return not {OTHER, PERSON}.issuperset(self.kinds)


OTHER = "other"
"""The label of a number that names nobody: an order's, an amount, a size, a time, a seed."""
NO_LABEL = Label()
DATABASE_LOGIN = "database_username"
"""The column of a dump's owners and grantees."""


@dataclass(frozen=True, slots=True)
class Segment:
    """A string, and where it stands in its record: "text", "messages[0].content".

    ``role`` is set when the whole string is a person's name, and ``annotation`` when it is part
    of the record's own character offsets. `columns.labels.labelled` fills in ``label``. A field
    that ``is_label`` names the value beside it, and is never rewritten.
    """

    column: str
    text: str
    role: NameRole | None = None
    annotation: Annotation | None = None
    label: Label = NO_LABEL
    is_label: bool = False
    option: Literal["", "text", "drop"] = ""
    """What ``--column-kind`` says of it: to scan it whatever its heading, or to empty it."""
    type: ValueType = "text"

    @property
    def is_annotation(self) -> bool:
        """Whether all of it is offsets, classes and quotes, which no detector should see."""
        return self.annotation is not None and not self.annotation.prose


@dataclass(slots=True)
class Document:
    """A row, a JSON value or a paragraph. ``segments`` are its selected strings, in order.

    ``group`` is its value in the column `Selection.group`, or None if that is missing or blank.
    """

    segments: Sequence[Segment]
    group: str | None = field(default=None, kw_only=True)

    def size(self) -> int:
        """Return roughly how many characters the record keeps in memory."""
        return sum(len(each.text) for each in self.segments)

    def texts(self, edits: Edits) -> list[str]:
        """Return the text of each segment after its edits."""
        pairs = zip(self.segments, edits, strict=True)
        return [apply_edits(segment.text, own) if own else segment.text for segment, own in pairs]

    def new_texts(self, edits: Edits) -> dict[int, str]:
        """Return the text of each segment that its edits change, by the segment's number."""
        pairs = enumerate(zip(self.segments, self.texts(edits), strict=True))
        return {number: text for number, (segment, text) in pairs if text != segment.text}

    def edits_to(self, texts: Iterable[str]) -> list[list[Edit]]:
        """Return the edits that give each segment a whole new text."""
        return [
            [] if text == segment.text else [Edit(0, len(segment.text), text)]
            for segment, text in zip(self.segments, texts, strict=True)
        ]

    def layout(self) -> Layout:
        """Return the guesses made in reading the files inside this document, for its vault."""
        return {}

    def fitted(self, edits: Edits) -> Edits:
        """Return the edits as they can be stored: a column of numbers holds no placeholder."""
        return edits

    def as_stored(self, layout: Layout, columns: Iterable[str]) -> "Document":
        """Return this document as read with the ``layout`` and the ``columns`` of its original."""
        return self


def holds_text(value: str, role: NameRole | None) -> bool:
    """Tell whether a string is more than a blank, a short number, a null or a boolean.

    CSV has no types, so this is what makes a row's fields the same in every format.
    """
    if not value[:1].isalpha():
        return _NUMBER_OR_BLANK.fullmatch(value) is None or bool(_LONG_NUMBER.fullmatch(value))
    # True is also a surname.
    return value not in _NULLS and (role is not None or value not in _BOOLEANS)


def group_key(value: object) -> str | None:
    """Return `Document.group` for a value of any type. 7, 7.0 and "7" are one group."""
    # pandas makes floats of the numbers in a column that has gaps.
    key = _WHOLE_FLOAT.sub(r"\1", str(value).strip())
    return None if key in _NO_GROUP else key


def notify(notices: list[str], notice: str) -> None:
    """Add ``notice`` unless it has been given."""
    if notice not in notices:
        notices.append(notice)
