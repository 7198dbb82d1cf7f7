"""A message as a tree of parts, without those that cannot be scanned. Lines end in LF."""

import codecs
import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass

from fairveil.errors import FairveilError
from fairveil.io.mail import media
from fairveil.io.mail.cards import Card
from fairveil.io.mail.encodings import (
    TRANSFER_ENCODINGS,
    decode_body,
    decode_text,
    encode_body,
    encode_text,
)
from fairveil.io.mail.fields import Collector, MailValue
from fairveil.io.mail.headers import SIGNATURE_HEADERS, Header, read_header
from fairveil.io.mail.media import Description, describe
from fairveil.io.mail.parsing import Parsed, Parser, stored_bytes
from fairveil.io.mail.prose import Prose, unflow
from fairveil.io.mail.syntax import encode_word, header_line, serialise_parameter
from fairveil.io.mail.tables import AttachedTable
from fairveil.text.encoded.header_words import decode_words

Content = Prose | Card | AttachedTable

# These describe the stored body, so they are written anew or would be wrong.
_STORAGE_HEADERS = frozenset(
    """mime-version content-type content-transfer-encoding content-disposition content-length
    content-md5 lines""".split()
)
_STORAGE_PARAMETERS = frozenset("boundary charset delsp format micalg protocol size".split())


@dataclass(frozen=True, slots=True)
class TextBody:
    """Text, and how it was stored."""

    content: Content
    charset: str
    encoding: str
    has_mark: bool
    """Whether it began with UTF-8's byte-order mark, without which Excel misreads a CSV file."""


@dataclass(frozen=True, slots=True)
class Multipart:
    """The parts of a multipart, and the text before and after them."""

    preamble: MailValue
    parts: "list[MimePart]"
    epilogue: MailValue


@dataclass(frozen=True, slots=True)
class TypeHeader:
    """The value of Content-Type or Content-Disposition."""

    value: str
    parameters: dict[str, MailValue]

    def serialise(self, **more: str) -> str:
        given = {name: text for name, text in more.items() if text}
        parameters = given | {name: value.new for name, value in self.parameters.items()}
        return self.value + "".join(serialise_parameter(*each) for each in parameters.items())


@dataclass(frozen=True, slots=True)
class MimePart:
    """A message or a part of one. The headers that describe its body are written anew."""

    headers: list[Header]
    media_type: TypeHeader
    disposition: TypeHeader | None
    body: "TextBody | Multipart | MimePart"
    is_message: bool
    is_typed: bool
    """Whether Content-Type is written even where it would say nothing new."""

    def serialise(self, *, must_end_line: bool = False) -> bytes:
        """Return the part's bytes. With ``must_end_line``, the last of them is a line feed."""
        charset = boundary = encoding = ""
        if isinstance(self.body, TextBody):
            text = self.body.content.serialise()
            data, charset = encode_text(text, self.body.charset, has_mark=self.body.has_mark)
            body, encoding = encode_body(data, self.body.encoding, must_end_line=must_end_line)
        elif isinstance(self.body, MimePart):
            body = self.body.serialise(must_end_line=must_end_line)
            encoding = "" if body.isascii() else "8bit"
        else:
            parts = [part.serialise() for part in self.body.parts]
            body, boundary = _enclose(self.body.preamble.new, parts, self.body.epilogue.new)
            encoding = "" if body.isascii() else "8bit"

        lines = [header.serialise() for header in self.headers]
        if self.is_typed or charset or encoding:
            if self.is_message:
                lines.append(b"MIME-Version: 1.0\n")
            value = self.media_type.serialise(charset=charset, boundary=boundary)
            lines.append(header_line("Content-Type", value))
        if encoding:
            lines.append(header_line("Content-Transfer-Encoding", encoding))
        if self.disposition:
            lines.append(header_line("Content-Disposition", self.disposition.serialise()))
        return b"".join([*lines, b"\n", body])


def read_part(
    parsed: Parsed, parser: Parser, collector: Collector, *, is_message: bool
) -> MimePart | None:
    """Return ``parsed`` as a part, or None if it is dropped. A message only loses its body."""
    headers = parsed.decoded_headers(collector.charset)
    about = describe(parsed, headers)
    if about.charset:
        about = describe(parsed, headers := parsed.decoded_headers(about.charset))
    collector.omissions.malformed += bool(parsed.defects)
    data = b"" if parsed.parts else _readable_body(parsed, about, collector)
    if data is None:
        if not is_message:
            return None
        about, data = Description("text/plain", {}, "", None, {}), b""

    kept = []
    for name, raw in headers:
        if SIGNATURE_HEADERS.fullmatch(name.lower()):
            collector.omissions.signatures += 1
        elif name.lower() not in _STORAGE_HEADERS:
            kept.append(read_header(name, raw, collector))
    media_type = _type_header(about.media_type, about.parameters, "content-type", collector)
    disposition = None
    if about.disposition:
        disposition = _type_header(
            about.disposition, about.file_parameters, "content-disposition", collector
        )

    body: TextBody | Multipart | MimePart | None
    if parsed.parts:
        preamble = collector.add("preamble", _read_margin(parsed.preamble or ""))
        parts = [read_part(part, parser, collector, is_message=False) for part in parsed.parts]
        # A multipart needs at least one part.
        if not any(parts):
            parts = [read_part(parser.parse(b"\n", 0), parser, collector, is_message=False)]
        epilogue = collector.add(
            "epilogue", _read_margin((parsed.epilogue or "").removesuffix("\n"))
        )
        body = Multipart(preamble, list(filter(None, parts)), epilogue)
    elif about.media_type in media.MESSAGES:
        inner = parser.parse(re.sub(rb"\r\n?", b"\n", data), parsed.depth + 1)
        body = read_part(inner, parser, collector.nested(), is_message=True)
    else:
        content = _content(data, about, parsed, collector)
        body = TextBody(content, about.charset, about.encoding, data.startswith(codecs.BOM_UTF8))
    assert body is not None
    # A file without a single header would not be recognised as mail.
    is_typed = not is_message or "content-type" in parsed or not (kept or parsed.depth)
    return MimePart(kept, media_type, disposition, body, is_message, is_typed)


def _readable_body(parsed: Parsed, about: Description, collector: Collector) -> bytes | None:
    if media.may_be_text(about.media_type) and about.encoding in TRANSFER_ENCODINGS:
        data = decode_body(parsed.body(), about.encoding)
        if media.is_text(data, about.media_type):
            return data
    if media.SIGNATURE.fullmatch(about.media_type):
        collector.omissions.signatures += 1
    else:
        collector.omissions.attachments[media.kind_of(about.media_type, about.filename)] += 1
    return None


def _type_header(
    value: str, parameters: dict[str, str], header: str, collector: Collector
) -> TypeHeader:
    filled = {}
    for name, text in parameters.items():
        if name not in _STORAGE_PARAMETERS:
            collector.note_name("media types and their parameters", name)
            column = "attachment.filename" if name in ("name", "filename") else f"{header}.{name}"
            filled[name] = collector.add(column, text)
    collector.note_name("media types and their parameters", value)
    return TypeHeader(value, filled)


def _content(data: bytes, about: Description, parsed: Parsed, collector: Collector) -> Content:
    text = decode_text(data, about.charset or collector.charset)
    newline = "\r\n" if "\r\n" in text else "\n"
    if about.media_type in media.CARDS:
        return Card(text, collector, newline=newline)
    if about.media_type in media.TABLES:
        # A broken table is scanned as text.
        with suppress(FairveilError):
            return AttachedTable(text, collector, newline=newline)
    if about.parameters.get("format", "").lower() == "flowed":
        text = unflow(text, deletes_spaces=about.parameters.get("delsp", "").lower() == "yes")
    # After a broken header, the others are taken for the body.
    if parsed.defects:
        text = decode_words(text)
    if about.disposition == "attachment":
        return Prose("attachment.text", text, collector)
    return Prose("body.html" if about.media_type == "text/html" else "body", text, collector)


def _read_margin(stored: str) -> str:
    return decode_words(decode_text(stored_bytes(stored)))


def _enclose(preamble: str, parts: list[bytes], epilogue: str) -> tuple[bytes, str]:
    before, after = _write_margin(preamble), _write_margin(epilogue)
    # No text can hold its own hash. The old boundary might hold the name of a user or a machine.
    boundary = "=_" + hashlib.sha256(b"".join([before, *parts, after])).hexdigest()[:24]
    line = f"--{boundary}".encode()
    enclosed = b"".join(line + b"\n" + part + b"\n" for part in parts)
    return before + enclosed + line + b"--\n" + after, boundary


def _write_margin(text: str) -> bytes:
    """Write a preamble or an epilogue, which has no transfer encoding of its own."""
    if re.search(r"\r|=\?|\A\ufeff|\x1b", text):
        text = encode_word(text)
    return text.encode() + b"\n" if text else b""
