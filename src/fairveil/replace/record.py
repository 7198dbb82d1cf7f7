"""What goes into a rewrite, and what comes out."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from itertools import chain

from fairveil.text.document import NameRole
from fairveil.text.spans import Edit, Span


@dataclass(frozen=True, slots=True)
class Marked:
    """One field of a record with the identifiers found in it, sorted and free of overlaps.

    ``role`` is set when the field is a name column. Its spans then cover the cell's name.
    """

    text: str
    spans: Sequence[Span]
    role: NameRole | None = None

    def only(self, kinds: Container[str]) -> "Marked":
        spans = [span for span in self.spans if span.kind in kinds]
        return self if len(spans) == len(self.spans) else Marked(self.text, spans, self.role)


@dataclass(frozen=True, slots=True)
class Rewritten:
    """One sorted list of edits per field, with one edit per span.

    ``clashes`` counts the stand-ins that differ from their dataset-wide choice in this record.
    """

    edits: list[list[Edit]]
    clashes: int = 0

    @classmethod
    def merged(cls, parts: Sequence["Rewritten"]) -> "Rewritten":
        """Join the rewrites of one record's different kinds."""
        if len(parts) == 1:
            return parts[0]
        by_field = zip(*[part.edits for part in parts], strict=True)
        edits = [sorted(chain.from_iterable(in_field)) for in_field in by_field]
        return cls(edits, sum([part.clashes for part in parts]))


@dataclass(slots=True)
class History:
    """What a conversation's earlier messages settled. Each rewrite adds to it.

    These fields are part of a saved conversation, so a change to them needs a new version.
    """

    words: set[str] = field(default_factory=set)
    """The folded words of all messages and stand-ins, which no new name may equal."""
    names: dict[str, str] = field(default_factory=dict)
    """The stand-in of each folded word or initial."""
    originals: dict[str, str] = field(default_factory=dict)
    """For each new word of a name, the old one as it was written."""
    numbers: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each kind, the number that `linked` gave each name or value."""
    values: set[str] = field(default_factory=set)
    """The other kinds' originals and stand-ins, which no new stand-in may equal."""
    attempts: dict[str, int] = field(default_factory=dict)
    """Which draw gave each value its stand-in."""
