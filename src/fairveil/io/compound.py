"""What formats share that are taken apart into strings and files, and built again, as mail is.

The reader gives a file's strings and inner files to a `Collector`, and returns a `Build`. That is
called once the edits are known.
"""

import gzip
import io
import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import accumulate, product
from typing import IO, Any, TypeVar

from fairveil.errors import FairveilError, LeftoverError
from fairveil.io.columns.selection import Columns, KeyPath, Selection
from fairveil.io.reader import Reader, Write
from fairveil.io.registry import format_by_extension, format_by_signature, open_reader
from fairveil.io.storage.decoding import spellable
from fairveil.io.storage.inputs import Input
from fairveil.limits import FILE_NESTING, RECORD_SIZE, BombError, Budget, check_text_size
from fairveil.text.document import Document, Edits, Layout, NameRole, Segment
from fairveil.text.source_map import JoinedText
from fairveil.text.spans import Edit, apply_edits

Build = Callable[[], bytes]
Guess = TypeVar("Guess")

LARGEST_DOCUMENT = 4 * RECORD_SIZE
"""The most bytes of a file that is held in memory, and of all the files inside it."""
_OLD_TABLES_TRIED = 4
_LINE_BREAK = re.compile(r"([\n\t])")


class Value:
    """A decoded string of a file. The writer gives it its ``edits``."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.edits: list[Edit] = []

    @property
    def new(self) -> str:
        return apply_edits(self.text, self.edits)

    def respell(self, spell: Callable[[str], str]) -> None:
        """Pass the new text of each edit through ``spell``."""
        self.edits = [replace(edit, replacement=spell(edit.replacement)) for edit in self.edits]


def open_member(source: Input, columns: Columns, format: str | None) -> Reader:
    """Return the reader of a file inside another. Faults raise `FairveilError`."""
    if source.depth > FILE_NESTING:
        raise BombError(
            f"The input, {source.name}, lies inside more than the limit of {FILE_NESTING} "
            "other files: unpack them first."
        )
    if source.is_packed and source.budget:
        source.budget.spend(source.unpacked_size(source.budget.left), source.name)
    return open_reader(source, format, columns)


@contextmanager
def writing_member(member: Reader, stream: Any) -> Iterator[Write]:
    """A file inside another keeps its name, and so is gzipped again if it was."""
    is_packed = member.input.is_packed
    output = gzip.GzipFile("", "wb", fileobj=stream, mtime=0) if is_packed else nullcontext(stream)
    with output as stream, member.writing(stream) as write:
        yield write


def inner_input(outer: Input, name: str, data: bytes, budget: Budget) -> Input:
    inner = Input(io.BytesIO(data), name)
    inner.depth, inner.budget, inner.encoding = outer.depth + 1, budget, outer.encoding
    return inner


@dataclass
class Collector:
    """Collects the values of one document, and the segments of those that are scanned.

    A column that comes again is numbered: the second "received" is "received[1]".
    """

    source: Input
    columns: Columns
    budget: Budget
    removed: Counter[str] = field(default_factory=Counter)
    """Counts for the summary, each under its sentence."""
    stored: Iterator[Any] | None = None
    """When restoring, the `guesses` that were made in reading the original."""
    old_headers: Iterator[bool] | None = None
    """When restoring with a vault of release 0.2 or before, which tables to read with a header."""
    guesses: list[Any] = field(default_factory=list)
    within: KeyPath = ()
    values: list[Value] = field(default_factory=list)
    segments: dict[Value, Segment] = field(default_factory=dict)
    copied: set[str] = field(default_factory=set)
    """Strings that are not scanned, such as the names of styles. No replaced value may be there."""
    fitters: list[Callable[[], None]] = field(default_factory=list)
    """Each changes the edits of some values into those that can be written."""
    _counts: Counter[KeyPath] = field(default_factory=Counter)

    def add(
        self, column: str, text: str, role: NameRole | None = None, *, is_inert: bool = False
    ) -> Value:
        """Add ``text`` under ``column``. Inert text, such as a date, cannot identify anyone."""
        # The headings "sender.name" and "attachment.name" say less than the text does.
        if not column.endswith(".name"):
            role = role or self.columns.choose(tuple(column.split(".")), self.within) or None
        return self.add_segment(Segment(column, text, role), is_wanted=False if is_inert else None)

    def add_segment(
        self, segment: Segment, *, is_wanted: bool | None = True, row: int | None = None
    ) -> Value:
        """Add a segment, unless its column is skipped. If ``is_wanted`` is None, its text tells.

        Its column is numbered by its ``row``, if it has one.
        """
        self.values.append(value := Value(segment.text))
        path = tuple(segment.column.split("."))
        choice = self.columns.choose(path, self.within)
        count = self._counts[self.within + path] if row is None else row
        self._counts[self.within + path] += 1
        is_forced = not {path[0], segment.column}.isdisjoint(self.columns.selection.names)
        role = segment.role or (choice if choice and is_forced else None)
        if is_wanted is None:
            is_wanted = self.columns.is_wanted(segment.text, role, segment.column)
        if choice is not False and (is_wanted or self.columns.selection.every_value):
            given = self.columns.segment(segment.column, segment.text, role)
            segment = given if given.option or given.label.is_whole else segment
            first = f"{path[0]}[{count}]" if count else path[0]
            column = ".".join([*self.within, first, *path[1:]])
            self.segments[value] = replace(segment, column=column, role=given.role)
        return value

    def add_pieces(
        self,
        segment: Segment,
        joined: JoinedText,
        *,
        is_wanted: bool | None = None,
        syntax: Container[int] = (),
    ) -> Callable[[], list[str]]:
        """Add the text of several pieces, such as runs. Return what gives the new pieces.

        No edit is made that lies within the offsets of its ``syntax``.
        """
        value = self.add_segment(segment, is_wanted=is_wanted)

        def fit() -> None:
            gaps = [*(code.plain for code in joined.codes), ""]
            starts = accumulate(map(len, map(str.__add__, joined.pieces, gaps)), initial=0)
            allowed = [
                e for e in _line_by_line(value) if e.start not in syntax or e.end - 1 not in syntax
            ]
            edits = joined.piece_edits(allowed) if allowed else []
            value.edits = [
                e.shifted(at) for own, at in zip(edits, starts, strict=False) for e in own
            ]

        self.fitters.append(fit)
        return lambda: joined.new_pieces(value.edits)

    def guess(self, make: Callable[[], Guess]) -> Guess:
        """Return ``make()``, or when restoring what that gave for the original."""
        self.guesses.append(made := next(self.stored, None) if self.stored else None)
        if made is None:
            self.guesses[-1] = made = make()
        return made

    def add_file(
        self, column: str, name: str, data: bytes, layout: Layout | None = None
    ) -> Build | None:
        """Read a file by its extension or its signature. Return None if it must be removed."""
        format = format_by_extension(name) or format_by_signature(data[: 1 << 16])
        # Its place is for a file of the same format.
        if format and format != "msg":
            build = self._add_member(column, name, data, format, layout or {}, self.source.encoding)
            # What is removed will not be there to be restored.
            del self.guesses[len(self.guesses) - (build is None) :]
            return build
        return None

    def add_text_file(self, column: str, text: str, format: str) -> Callable[[], str] | None:
        """Read ``text`` as a file in ``format``. Return None if it is none."""
        build = self._add_member(column, "an inner file", text.encode(), format, {}, "utf-8")
        return (lambda: build().decode()) if build else None

    def _add_member(
        self, column: str, name: str, data: bytes, format: str, layout: Layout, encoding: str | None
    ) -> Build | None:
        """Its columns stand under ``column``, and one that only has a number is called "table"."""
        stored: dict[str, Any] = next(self.stored, {}) if self.stored else {"layout": layout}
        guessed: dict[str, Any] = {"is_unread": True}
        self.guesses.append(guessed)
        if stored.get("is_unread"):
            return None
        outer = self.columns.selection
        selection = Selection(
            every_value=outer.every_value, removes_pictures=outer.removes_pictures
        )
        columns = Columns(selection, stored.get("layout"))
        columns.names = self.columns.names
        try:
            source = inner_input(self.source, name, data, self.budget)
            source.encoding = encoding
            member = open_member(source, columns, format)
            documents = list(member.records())
            own = (segment for document in documents for segment in document.segments)
            check_text_size([each.text for each in (*self.segments.values(), *own)])
        except FairveilError as error:
            if isinstance(error, BombError) and self.source.depth:
                raise
            return None
        for number, kept in stored.get("documents", ()):
            documents[number : number + 1] = [d.as_stored(kept, ()) for d in documents[number:][:1]]
        layouts = [(at, each.layout()) for at, each in enumerate(documents) if each.layout()]
        guessed.update(is_unread=False, layout=member.layout, documents=layouts)
        for notice in columns.notices:
            if counted := re.fullmatch(r"(.*): ([0-9,]+)\.", notice):
                self.removed[counted[1]] += int(counted[2].replace(",", ""))

        def add(segment: Segment, row: int) -> Value:
            own = "table" if segment.column.isdigit() else segment.column
            return self.add_segment(replace(segment, column=f"{column}.{own}"), row=row)

        # A restore finds more segments in each row, so those cannot be counted.
        rows = enumerate(documents, self._counts[()])
        pairs = [(each, [add(segment, row) for segment in each.segments]) for row, each in rows]
        self._counts[()] += len(documents)

        def fit() -> None:
            for document, values in pairs:
                for value, edits in zip(
                    values, document.fitted([v.edits for v in values]), strict=True
                ):
                    value.edits = list(edits)
                    value.respell(lambda new: spellable(new, member.encoding))

        def build() -> bytes:
            with writing_member(member, stream := io.BytesIO()) as write:
                for document, values in pairs:
                    write(document, [value.edits for value in values])
            return stream.getvalue()

        self.fitters.append(fit)
        return build


class Compound(Document):
    """What ``reader`` makes of a file or a message. The keywords go to its `Collector`."""

    def __init__(self, reader: "CompoundReader", data: bytes, **options: Any) -> None:
        self._reader, self._data, self._replaced = reader, data, set[str]()
        options.setdefault("columns", reader.columns)
        options["budget"] = options.get("budget") or Budget(LARGEST_DOCUMENT)
        self.collector = Collector(reader.input, **options)
        self._build = reader.read(data, self.collector)
        super().__init__(list(self.collector.segments.values()))

    def size(self) -> int:
        return len(self._data) + Document.size(self)

    def layout(self) -> Layout:
        return {"guesses": self.collector.guesses} if self.collector.guesses else {}

    def as_stored(self, layout: Layout, columns: Iterable[str]) -> Document:
        if layout:
            return Compound(self._reader, self._data, stored=iter(layout["guesses"]))
        # Older vaults show only by their columns which attached tables had a header.
        choices = product((True, False), repeat=_OLD_TABLES_TRIED) if self.layout() else ()
        readings = (Compound(self._reader, self._data, old_headers=iter(each)) for each in choices)
        wanted = set(columns)
        return next((r for r in readings if wanted <= {s.column for s in r.segments}), self)

    def fitted(self, edits: Edits) -> Edits:
        values = self.collector.segments
        for value, own in zip(values, edits, strict=True):
            value.edits = list(own)
            self._replaced.update(value.text[edit.start : edit.end] for edit in own)
        for fit in self.collector.fitters:
            fit()
        return [value.edits for value in values]

    def build(self, edits: Edits) -> bytes:
        replaced = set(self._replaced)
        self.fitted(edits)
        data = self._build()
        if self._reader.is_checked and not self.collector.columns.selection.every_value:
            self._refuse_leftovers(data, replaced or self._replaced)
        return data

    def _refuse_leftovers(self, data: bytes, replaced: set[str]) -> None:
        """Read the output again. What was left on purpose, as in a skipped column, may stay."""
        if not (replaced := {text for text in replaced if len(text.strip()) > 2}):
            return
        stored = iter(self.collector.guesses)
        again = Compound(self._reader, data, columns=Columns(Selection()), stored=stored).collector
        found = Counter(value.text for value in again.values)
        meant = Counter(value.new for value in self.collector.values)
        extra, missing = ("\n".join(each.elements()) for each in (found - meant, meant - found))
        copied = "\n".join(again.copied)
        for text in replaced:
            # One word alone, such as "Black", may well be a colour there.
            is_copied = re.search(r"\w[ @]\w|[0-9]{7}", text) and text in copied
            if is_copied or extra.count(text) > missing.count(text):
                raise LeftoverError(
                    f"A replaced value is still in the output of {self._reader.input.name}, where "
                    "it cannot be edited, as in a style's name: remove it there in the input."
                )


class CompoundReader(Reader):
    """A reader whose `pieces`, by default the whole file, each become one document."""

    is_checked = True
    """Whether each output is read again, to see that no replaced value is left in it."""

    @abstractmethod
    def read(self, data: bytes, collector: Collector) -> Build:
        """Give all the text in ``data`` to ``collector``, and return what builds it again."""

    def pieces(self) -> Iterator[bytes]:
        if len(data := self.input.stream.read(LARGEST_DOCUMENT + 1)) > LARGEST_DOCUMENT:
            raise FairveilError(
                f"The input, {self.input.name}, is larger than the limit of "
                f"{LARGEST_DOCUMENT:,} bytes for a document: split it."
            )
        yield data

    def records(self) -> Iterator[Document]:
        removed: Counter[str] = Counter()
        for data in self.pieces():
            yield Compound(self, data, removed=removed, budget=self.input.budget)
        self.notices += [f"{what}: {n:,}." for what, n in sorted((+removed).items())]

    @contextmanager
    def writing(self, stream: IO[bytes]) -> Iterator[Write]:
        yield lambda document, edits: stream.write(document.build(edits))


def _line_by_line(value: Value) -> Iterator[Edit]:
    """Cut each edit that has as many lines as its original, so that each stays in its paragraph."""
    for edit in value.edits:
        old, new = (
            _LINE_BREAK.split(t) for t in (value.text[edit.start : edit.end], edit.replacement)
        )
        if old[1::2] != new[1::2]:
            yield edit
            continue
        starts = accumulate(map(len, old), initial=edit.start)
        for start, before, after in zip(starts, old, new, strict=False):
            if before != after:
                yield Edit(start, start + len(before), after)
