"""Read a message or a mailbox, and write it back. A record is a message."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, product
from typing import BinaryIO

from fairveil.errors import FairveilError
from fairveil.io.columns.selection import Columns
from fairveil.io.mail.fields import Collector, MailValue, Omissions
from fairveil.io.mail.mbox import Envelope, split_messages
from fairveil.io.mail.parsing import Parser
from fairveil.io.mail.parts import MimePart, read_part
from fairveil.io.storage.charsets import codec_named
from fairveil.io.storage.inputs import Input
from fairveil.limits import RECORD_SIZE, record_too_large
from fairveil.text.document import Document, Edits, Reader, Writer

# An option may name these even if no message has them.
_USUAL_COLUMNS = (
    """subject date body body.html attachment attachment.filename attachment.text
    message envelope preamble epilogue received message-id in-reply-to references""".split()
    + [
        f"{header}.{piece}"
        for header in ("from", "to", "cc", "bcc", "reply-to")
        for piece in ("name", "remark", "email")
    ]
)
_TABLES_TRIED = 4
_MARK = codecs.BOM_UTF8.decode("latin-1")
_HEADER = re.compile(r"[!-9;-~]+:")


@dataclass(slots=True)
class _Message(Document):
    envelope: Envelope | None
    part: MimePart
    scanned: list[MailValue]
    characters: int
    read_again: Callable[[Iterable[bool]], "_Message"] | None = None
    """Kept for restoring. It takes `Collector.has_headers`."""

    def with_columns(self, columns: Iterable[str]) -> Document:
        """What passes for a table's header depends on the languages of the release."""
        wanted, choices = set(columns), product((True, False), repeat=_TABLES_TRIED)
        readings = chain([self], map(self.read_again, choices) if self.read_again else ())
        return next(
            (each for each in readings if wanted <= {f.column for f in each.segments}), self
        )

    def size(self) -> int:
        return self.characters


class MailReader(Reader):
    """Reads an mbox file, which begins with a "From " line, or else one message."""

    def __init__(self, source: Input, columns: Columns) -> None:
        self._source = source
        self._columns = columns
        self._charset = codec_named(source.encoding) if source.encoding else ""
        self._omissions = Omissions()
        # Latin-1 keeps every byte, and the wrapper turns each kind of line end into LF.
        self._text = io.TextIOWrapper(source.stream, "latin-1", newline=None)
        first = self._text.readline(RECORD_SIZE + 1).removeprefix(_MARK)
        while first.isspace():
            first = self._text.readline(RECORD_SIZE + 1)
        self._first = first.encode("latin-1")
        self._newline = b"\r\n" if self._text.newlines == "\r\n" else b"\n"
        self._is_mailbox = first.startswith("From ")
        self.formats = frozenset(["mbox" if self._is_mailbox else "eml"])
        if first and not self._is_mailbox and not _HEADER.match(first):
            raise FairveilError(
                f"The input, {source.name}, begins with neither a mail header nor a 'From ' "
                "line: save it as .eml or mbox (not .msg, .pst or UTF-16), or correct --format."
            )
        for column in _USUAL_COLUMNS:
            columns.choose(tuple(column.split(".")))

    def documents(self) -> Iterator[Document]:
        yield from self._columns.checked(self._messages())
        self._columns.notices.extend(self._omissions.notices())

    def progress(self) -> float | None:
        return self._source.progress()

    def writer(self, stream: BinaryIO) -> Writer:
        return _MailWriter(stream, self._newline)

    def _messages(self) -> Iterator[Document]:
        name = self._source.name
        if self._is_mailbox:
            others = iter(lambda: self._text.readline(RECORD_SIZE + 1).encode("latin-1"), b"")
            messages = split_messages(chain([self._first], others), name)
            for number, (envelope, data) in enumerate(messages, 1):
                yield self._read(envelope, data, f"Message {number:,} of {name}")
        elif self._first:
            data = self._first + self._text.read(RECORD_SIZE).encode("latin-1")
            if len(data) > RECORD_SIZE:
                raise record_too_large(f"The message in {name}", "remove its attachments")
            yield self._read(None, data, f"The message in {name}")

    def _read(
        self, line: bytes | None, data: bytes, where: str, has_headers: Iterable[bool] = ()
    ) -> _Message:
        collector, parser = (
            Collector(self._columns, self._omissions, self._charset, iter(has_headers)),
            Parser(where),
        )
        envelope = Envelope.read(line, collector) if line else None
        part = read_part(parser.parse(data, 0), parser, collector, is_message=True)
        assert part is not None
        size = sum(len(value.text) + 1 for value in collector.values)
        segments = collector.segments
        message = _Message(list(segments.values()), envelope, part, list(segments), size)
        if self._columns.selection.every_value:
            message.read_again = partial(self._read, line, data, where)
        return message


class _MailWriter:
    def __init__(self, stream: BinaryIO, newline: bytes) -> None:
        self._stream = stream
        self._newline = newline

    def write(self, document: Document, edits: Edits) -> None:
        assert isinstance(document, _Message)
        for value, text in zip(document.scanned, document.texts(edits), strict=True):
            value.new = text
        data = document.part.serialise(must_end_line=document.envelope is not None)
        if document.envelope:
            data = document.envelope.enclose(data)
        self._stream.write(data.replace(b"\n", self._newline))

    def close(self, *, complete: bool) -> None:
        """Mail has no ending."""
