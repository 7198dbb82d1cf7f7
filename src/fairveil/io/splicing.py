"""What the text formats share: new strings are spliced into the text as it was read."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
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

    @abstractmethod
    def splices(self, changes: Mapping[int, str]) -> Iterator[tuple[int, int, str]]:
        """Given new texts by field number, yield ``(start, end, spelling)`` in ``raw``'s order."""


class TextReader(Reader):
    """A reader of `TextRecord`. It leaves what follows the last record in ``tail``."""

    def __init__(self, text: TextInput) -> None:
        self.text = text
        self.encoding = text.encoding
        self.tail = ""

    def layout(self) -> Layout:
        return {} if self.encoding.startswith("utf") else {"legacy_encoding": self.encoding}

    def progress(self) -> float | None:
        return self.text.progress()

    def writer(self, stream: BinaryIO) -> Writer:
        return _TextWriter(self, stream)


class _TextWriter:
    def __init__(self, reader: TextReader, stream: BinaryIO) -> None:
        self._reader = reader
        self._stream = stream
        self._encoding = reader.text.encoding
        stream.write(reader.text.mark)

    def write(self, document: Document, edits: Edits) -> None:
        assert isinstance(document, TextRecord)
        self._write(document.lead + document.spelled(edits, self._encoding))

    def close(self, *, complete: bool) -> None:
        if complete:
            self._write(self._reader.tail)

    def _write(self, text: str) -> None:
        # Python's own error would hold the text.
        with suppress(UnicodeEncodeError):
            self._stream.write(text.encode(self._encoding))
            return
        raise FairveilError(
            f"The encoding of {self._reader.text.name} cannot spell a new value: "
            "convert the file to UTF-8."
        )
