"""What the readers of all formats share, and how text formats splice new strings into the old."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from itertools import starmap
from typing import IO, Any

from fairveil.errors import FairveilError
from fairveil.io.columns.annotations.linking import linked
from fairveil.io.columns.selection import Columns
from fairveil.io.storage.decoding import spellable
from fairveil.io.storage.inputs import Input
from fairveil.text.document import Document, Edits
from fairveil.text.spans import Edit, apply_edits

Write = Callable[[Any, Edits], object]
"""Writes a document with its edits. Call it once for each of a reader's own, in order."""


class Reader(ABC):
    """An open input, as one format reads it.

    ``notices`` are sentences for the summary. They grow as records are read and written, and quote
    no cell.
    """

    encoding = "utf-8"
    """The encoding of the output's text."""
    group: str | None = None
    """Set if the input is one document, whose records share their stand-ins."""
    has_formula_guard = False
    """Whether the writer puts an apostrophe before a text that would become a formula."""
    has_own_columns = True
    """False for an archive, whose members each check the columns that the options name."""
    count: int | None = None
    """The number of records, once all have been read."""

    def __init__(self, opened: Input, columns: Columns, format: str) -> None:
        self.input, self.columns, self.format = opened, columns, format
        self.notices, self.names = columns.notices, columns.names
        self.formats = {format}
        """The formats whose extensions suit the output."""
        self.layout: dict[str, Any] = {}
        """The guesses that a reader of the output must share to find the same records."""

    @abstractmethod
    def records(self) -> Iterator[Document]:
        """Yield each record once, in order. A broken one raises `FairveilError`."""

    @abstractmethod
    def writing(self, stream: IO[bytes]) -> AbstractContextManager[Write]:
        """Write the records to ``stream``. After an exception, the format's ending is left off."""

    def documents(self) -> Iterator[Document]:
        """Yield the records, with the options' columns checked and the annotations linked."""
        records = self.columns.checked(self.records()) if self.has_own_columns else self.records()
        count = 0
        for record in linked(records, self.columns, has_formula_guard=self.has_formula_guard):
            count += 1
            yield record
        self.count = count

    def progress(self) -> float | None:
        """Return the share of the input read so far, if its size is known."""
        return self.input.progress()

    def read_as_text(self) -> None:
        """Take over the encoding of ``input.text``, for the output and for a later reading."""
        self.encoding, self.layout["format"] = self.input.text.encoding, self.format
        if not self.encoding.startswith("utf"):
            self.layout["legacy_encoding"] = self.encoding


@dataclass(slots=True)
class TextRecord(Document):
    """A record spelled as ``raw``. ``lead`` is what stands between it and the one before."""

    lead: str
    raw: str

    def size(self) -> int:
        return len(self.raw)

    def spelled(self, edits: Edits, encoding: str) -> str:
        """Return ``raw`` as it is written with these edits."""
        if not any(edits):
            return self.raw
        changes = {at: spellable(text, encoding) for at, text in self.new_texts(edits).items()}
        return apply_edits(self.raw, starmap(Edit, self.splices(changes) if changes else ()))

    def splices(self, changes: Mapping[int, str]) -> Iterator[tuple[int, int, str]]:
        """Given new texts by segment number, yield ``(start, end, spelling)`` in ``raw``'s order.

        Unless a format says otherwise, its one segment is how ``raw`` begins.
        """
        yield 0, len(self.segments[0].text), changes[0]


class TextReader(Reader):
    """Reads and writes `TextRecord`. It leaves what follows the last record in ``tail``."""

    def __init__(self, opened: Input, columns: Columns, format: str) -> None:
        super().__init__(opened, columns, format)
        self.read_as_text()
        self.text, self.tail = opened.text, ""

    def set_one_document(self) -> None:
        """Give all records one group, which no other file has."""
        self.group = sha256(self.text.sample.encode("utf-8", "surrogatepass")).hexdigest()

    def renamed(self, between: str) -> str:
        """Return what stands between two records, with its new headings and keys."""
        return between

    @contextmanager
    def writing(self, stream: IO[bytes]) -> Iterator[Write]:
        def write(record: TextRecord, edits: Edits) -> None:
            # The vault takes the record next, and must see it as it was written.
            record.lead = self.renamed(record.lead)
            stream.write(self._encoded(record.lead + record.spelled(edits, self.encoding)))

        stream.write(self.text.mark)
        yield write
        stream.write(self._encoded(self.renamed(self.tail)))

    def _encoded(self, text: str) -> bytes:
        # Python's own error would hold the text.
        with suppress(UnicodeEncodeError):
            return text.encode(self.encoding)
        raise FairveilError(
            f"The encoding of {self.text.name} cannot spell a new value: convert the file to UTF-8."
        )
