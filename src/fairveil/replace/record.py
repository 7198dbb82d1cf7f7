"""What goes into the rewrite of a record, and what comes out."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

from fairveil.keys import Key
from fairveil.languages import DEFAULT, Language
from fairveil.text.document import NameRole
from fairveil.text.spans import Edit, Span


@dataclass(frozen=True, slots=True)
class Marked:
    """One segment of a record with the identifiers found in it, sorted and free of overlaps.

    ``role`` is set when the segment is in a name column. Its spans then cover the cell's name.
    """

    text: str
    spans: Sequence[Span]
    role: NameRole | None = None


@dataclass(slots=True)
class Rewritten:
    """One sorted list of edits per segment, with one edit per span.

    ``clashes`` counts the stand-ins that differ from their dataset-wide choice in this record.
    """

    edits: list[list[Edit]]
    clashes: int = 0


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


@dataclass(kw_only=True)
class RewriteOptions:
    """``strategy`` is a name, or a list like ``["token", "card=mask"]`` that may name ``kinds``.

    ``scope`` matters to ``linked`` and ``pseudonym`` only. ``as_published`` links mentions by equal
    strings and gives each a single given name, as Lothritz et al. (2023) do. ``regions`` and
    ``patterns`` are the finder's.
    """

    strategy: str | Iterable[str]
    key: Key
    scope: str = "record"
    locale: str = DEFAULT
    gender: str = "keep"
    as_published: bool = False
    derived_stand_ins: bool = True
    kinds: Sequence[str] = ()
    regions: tuple[str, ...] = ()
    patterns: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class RewriteContext:
    """A record, and the choices under which one strategy adds its edits to ``result``."""

    options: RewriteOptions
    record: Sequence[Marked]
    result: Rewritten
    languages: Sequence[Language]
    """A name's script picks one of these."""
    group: str | None
    history: History | None
    is_shared: bool
    """Whether a stand-in must be the same in other records."""
    is_fresh: bool
    """Whether each mention gets another stand-in."""

    def key(self, *purposes: str) -> Key:
        """Return a key for this record, or for its group, or for the whole dataset."""
        key = reduce(Key.derive, purposes, self.options.key)
        if self.is_shared and self.options.scope == "dataset":
            return key
        if self.group is None or self.is_fresh:
            return key.derive("record", [segment.text for segment in self.record])
        return key.derive("group", [self.group])

    def spans(self, kinds: Container[str]) -> Iterator[tuple[int, Span, str]]:
        """Yield the segment's number, the span and the text of each identifier of ``kinds``."""
        for index, segment in enumerate(self.record):
            for span in segment.spans:
                if span.kind in kinds:
                    yield index, span, segment.text[span.start : span.end]

    def replace(self, index: int, span: Span, new: str) -> None:
        self.result.edits[index].append(Edit(span.start, span.end, new))
