"""Read a message, or a mailbox of messages that each stand under a "From " line."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import BinaryIO

from fairveil.errors import FairveilError
from fairveil.io.columns.selection import Columns
from fairveil.io.compound import Build, Collector, CompoundReader
from fairveil.io.mail.addresses import read_address, serialise_address
from fairveil.io.mail.encodings import decode_text
from fairveil.io.mail.headers import ENVELOPE_DATE
from fairveil.io.mail.media import Parsed
from fairveil.io.mail.parts import read_part
from fairveil.io.mail.syntax import escape_token
from fairveil.io.storage.decoding import codec_named
from fairveil.io.storage.inputs import Input
from fairveil.limits import RECORD_SIZE, check_record_size, record_too_large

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
# Some programs leave "From " unquoted in a body, so a sentence must not pass for a separator.
_SEPARATOR = re.compile(
    rb"From (?:(?:-|MAILER-DAEMON|[^\s@]++@\S++)\s*+$"
    rb"|.*? [A-Z][a-z]{2},? {1,2}(?:\w{3} {1,2}\d\d?|\d\d? \w{3} \d{4}) {1,2}\d\d?:\d\d)"
)
_DATED = re.compile(rf"(?as)(.*) ({ENVELOPE_DATE})\s*")


class MailReader(CompoundReader):
    """Reads an mbox file, which begins with a "From " line, or else one message or a .msg."""

    def __init__(self, opened: Input, columns: Columns, format: str) -> None:
        super().__init__(opened, columns, format)
        is_outlook = format == "msg"
        self._charset = codec_named(opened.encoding) if opened.encoding and not is_outlook else ""
        stream = _outlook_as_mail(opened) if is_outlook else opened.stream
        # Latin-1 keeps every byte, and the wrapper turns each kind of line end into LF.
        text = io.TextIOWrapper(stream, "latin-1", newline=None)
        self._lines = iter(lambda: text.readline(RECORD_SIZE + 1).encode("latin-1"), b"")
        lines = (line.removeprefix(codecs.BOM_UTF8) for line in self._lines)
        self._first = next(filter(bytes.strip, lines), b"")
        self._newline = b"\r\n" if text.newlines == "\r\n" else b"\n"
        self._is_mailbox = self._first.startswith(b"From ")
        self.formats = {"mbox" if self._is_mailbox else "eml"}
        # A second reading would double a mailbox's time. Its attached documents are still checked.
        self.is_checked, self._number = not self._is_mailbox, 1
        if not re.match(rb"From |[!-9;-~]+:|\Z", self._first):
            raise FairveilError(
                f"The input, {opened.name}, begins with neither a mail header nor a 'From ' "
                "line: save it as .eml or mbox (not .msg, .pst or UTF-16), or correct --format."
            )
        for column in _USUAL_COLUMNS:
            columns.choose(tuple(column.split(".")))

    def pieces(self) -> Iterator[bytes]:
        message = bytearray(self._first)
        for line in self._lines:
            if self._is_mailbox and line.startswith(b"From ") and _SEPARATOR.match(line):
                yield bytes(message)
                message, self._number = bytearray(), self._number + 1
            message += line
            if len(message) > RECORD_SIZE:
                raise record_too_large(self._where(), "remove its attachments")
        if message:
            yield bytes(message)

    def _where(self) -> str:
        which = f"Message {self._number:,} of" if self._is_mailbox else "The message in"
        return f"{which} {self.input.name}"

    def read(self, data: bytes, collector: Collector) -> Build:
        data = data.replace(b"\r\n", b"\n")
        enclose: Callable[[bytes], bytes] = bytes
        if self._is_mailbox:
            line, _, data = data.partition(b"\n")
            enclose = _read_envelope(line, collector)
            data = re.sub(rb"(?m)^>(>*+From )", rb"\1", data[:-1] if data[-2:] == b"\n\n" else data)
        parsed = Parsed(self._where(), Counter()).parse(data)
        build = read_part(
            parsed, collector, self._charset, is_message=True, ends_line=self._is_mailbox
        )
        assert build is not None
        return lambda: enclose(build()).replace(b"\n", self._newline)


def _outlook_as_mail(opened: Input) -> BinaryIO:
    from fairveil.io.mail.outlook import as_mail

    data = opened.stream.read(RECORD_SIZE + 1)
    check_record_size(len(data), f"The message in {opened.name}")
    return io.BytesIO(as_mail(data, opened.name))


def _read_envelope(line: bytes, collector: Collector) -> Callable[[bytes], bytes]:
    """Read a "From " line. Return what puts a message under it, quoted as in mboxrd."""
    text = decode_text(line).removeprefix("From ")
    dated = _DATED.fullmatch(text)
    address, date = dated.groups() if dated else (text, "Thu Jan  1 00:00:00 1970")
    address = read_address(address.strip())
    is_nobody = address.lower() in ("mailer-daemon", "nobody", "-")
    value = collector.add("envelope", address, is_inert=is_nobody)

    def enclose(message: bytes) -> bytes:
        sender = serialise_address(value)
        # Programs read this line as ASCII, and end the sender at a space.
        has_new_space = " " in sender and " " not in address
        if not sender or sender != sender.strip() or not sender.isascii() or has_new_space:
            sender = escape_token(value.new)
        quoted = re.sub(rb"(?m)^(>*+From )", rb">\1", message)
        return f"From {sender} {date}\n".encode() + quoted + b"\n"

    return enclose
