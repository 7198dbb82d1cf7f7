"""What the text formats share: new strings are spliced into the text as it was read."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from itertools import starmap
from typing import BinaryIO

from fairveil.errors import FairveilError
from fairveil.io.storage.decoding import TextInput, spellable
from fairveil.text.document import Document, Edits, Layout, Reader, Writer
from fairveil.text.spans import Edit, apply_edits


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

    def __init__(self, text: TextInput) -> None:
        self.text = text
        self.encoding = text.encoding
        self.tail = ""

    def layout(self) -> Layout:
        return {} if self.encoding.startswith("utf") else {"legacy_encoding": self.encoding}

    def progress(self) -> float | None:
        return self.text.progress()

    def set_one_document(self) -> None:
        """Give all records one group, which no other file has."""
        self.group = sha256(self.text.sample.encode("utf-8", "surrogatepass")).hexdigest()

    def renamed(self, between: str) -> str:
        """Return what stands between two records, with its new headings and keys."""
        return between

    def writer(self, stream: BinaryIO) -> Writer:
        self._stream = stream
        stream.write(self.text.mark)
        return self

    def write(self, document: Document, edits: Edits) -> None:
        assert isinstance(document, TextRecord)
        # The vault takes the record next, and must see it as it was written.
        document.lead = self.renamed(document.lead)
        self._write(document.lead + document.spelled(edits, self.encoding))

    def close(self, *, complete: bool) -> None:
        if complete:
            self._write(self.renamed(self.tail))

    def _write(self, text: str) -> None:
        # Python's own error would hold the text.
        with suppress(UnicodeEncodeError):
            self._stream.write(text.encode(self.encoding))
            return
        raise FairveilError(
            f"The encoding of {self.text.name} cannot spell a new value: convert the file to UTF-8."
        )
