"""Split a mailbox into messages, each under its "From " line."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from fairveil.io.mail.addresses import read_address, serialise_address
from fairveil.io.mail.encodings import decode_text
from fairveil.io.mail.fields import Collector, MailValue
from fairveil.io.mail.headers import ENVELOPE_DATE
from fairveil.io.mail.syntax import escape_token
from fairveil.limits import RECORD_SIZE, record_too_large

# Some programs leave "From " unquoted in a body, so a sentence must not pass for a separator.
_SEPARATOR = re.compile(
    rb"From (?:(?:-|MAILER-DAEMON|[^\s@]++@\S++)\s*+$"
    rb"|.*? [A-Z][a-z]{2},? {1,2}(?:\w{3} {1,2}\d\d?|\d\d? \w{3} \d{4}) {1,2}\d\d?:\d\d)"
)
_DATED = re.compile(rf"(?as)(.*) ({ENVELOPE_DATE})\s*")
_NO_DATE = "Thu Jan  1 00:00:00 1970"
_NOBODY = ("mailer-daemon", "nobody", "-")
_QUOTED_FROM = re.compile(rb"^>(>*+From )", re.MULTILINE)
_ANY_FROM = re.compile(rb"^(>*+From )", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Envelope:
    """A "From " line. Its sender is the column "envelope"."""

    sender: MailValue
    date: str

    @classmethod
    def read(cls, line: bytes, collector: Collector) -> Self:
        text = decode_text(line).removeprefix("From ")
        dated = _DATED.fullmatch(text)
        sender, date = dated.groups() if dated else (text, _NO_DATE)
        sender = read_address(sender.strip())
        return cls(collector.add("envelope", sender, is_inert=sender.lower() in _NOBODY), date)

    def enclose(self, message: bytes) -> bytes:
        """Return this line, then ``message`` quoted as in mboxrd, then a blank line."""
        sender = serialise_address(self.sender)
        # Programs read this line as ASCII, and end the sender at a space.
        has_new_space = " " in sender and " " not in self.sender.text
        if not sender or sender != sender.strip() or not sender.isascii() or has_new_space:
            sender = escape_token(self.sender.new)
        return f"From {sender} {self.date}\n".encode() + _ANY_FROM.sub(rb">\1", message) + b"\n"


def split_messages(lines: Iterable[bytes], name: str) -> Iterator[tuple[bytes, bytes]]:
    """Yield each message's "From " line and its bytes. ``lines`` begin with such a line."""
    envelope, message, number = b"", bytearray(), 1
    for line in lines:
        if not envelope:
            envelope = line
        elif line.startswith(b"From ") and _SEPARATOR.match(line):
            yield envelope, _unquoted(message)
            envelope, message, number = line, bytearray(), number + 1
        else:
            message += line
        if len(message) + len(envelope) > RECORD_SIZE:
            raise record_too_large(f"Message {number:,} of {name}", "remove its attachments")
    yield envelope, _unquoted(message)


def _unquoted(message: bytearray) -> bytes:
    if message.endswith(b"\n\n"):
        del message[-1]
    return _QUOTED_FROM.sub(rb"\1", bytes(message))
