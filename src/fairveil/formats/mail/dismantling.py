"""Turn a parsed message into parts and slots, leaving out what cannot be scanned."""

import codecs

from fairveil.formats.mail import media, transfer
from fairveil.formats.mail.cards import Card
from fairveil.formats.mail.charsets import decode_text
from fairveil.formats.mail.descriptions import Description, describe
from fairveil.formats.mail.headers import SIGNATURE_HEADERS, read_header
from fairveil.formats.mail.parsing import Parsed, Parser, stored_bytes
from fairveil.formats.mail.parts import Branches, Content, Label, Leaf, Part
from fairveil.formats.mail.prose import Prose, unflow
from fairveil.formats.mail.sheets import Sheet, read_table
from fairveil.formats.mail.slots import Slots
from fairveil.formats.mail.words import decode_words

# These describe the stored body, so they are written anew or would be wrong.
_STORAGE_HEADERS = frozenset(
    """mime-version content-type content-transfer-encoding content-disposition content-length
    content-md5 lines""".split()
)
_STORAGE_PARAMETERS = frozenset("boundary charset delsp format micalg protocol size".split())


def dismantle(parsed: Parsed, parser: Parser, slots: Slots, *, is_message: bool) -> Part | None:
    """Return ``parsed`` as a part, or None if it is dropped. A message only loses its body."""
    headers = parsed.decoded_headers("")
    about = describe(parsed, headers)
    if about.charset:
        about = describe(parsed, headers := parsed.decoded_headers(about.charset))
    slots.findings.malformed += bool(parsed.defects)
    data = b"" if parsed.parts else _readable_body(parsed, about, slots)
    if data is None:
        if not is_message:
            return None
        about, data = Description("text/plain", {}, "", None, {}), b""

    kept = []
    for name, raw in headers:
        if SIGNATURE_HEADERS.fullmatch(name.lower()):
            slots.findings.signatures += 1
        elif name.lower() not in _STORAGE_HEADERS:
            kept.append(read_header(name, raw, slots))
    media_type = _label(about.media_type, about.parameters, "content-type", slots)
    disposition = None
    if about.disposition:
        disposition = _label(about.disposition, about.file_parameters, "content-disposition", slots)

    body: Leaf | Branches | Part | None
    if parsed.parts:
        preamble = slots.add("preamble", _margin(parsed.preamble or ""))
        parts = [dismantle(part, parser, slots, is_message=False) for part in parsed.parts]
        # A multipart needs at least one part.
        if not any(parts):
            parts = [dismantle(parser.parse(b"\n", 0), parser, slots, is_message=False)]
        epilogue = slots.add("epilogue", _margin((parsed.epilogue or "").removesuffix("\n")))
        body = Branches(preamble, list(filter(None, parts)), epilogue)
    elif about.media_type in media.MESSAGES:
        inner = parser.parse(with_line_feeds(data), parsed.depth + 1)
        body = dismantle(inner, parser, slots.nested(), is_message=True)
    else:
        content = _content(data, about, parsed, slots)
        body = Leaf(content, about.charset, about.encoding, data.startswith(codecs.BOM_UTF8))
    assert body is not None
    # A file without a single header would not be recognised as mail.
    is_typed = not is_message or "content-type" in parsed or not (kept or parsed.depth)
    return Part(kept, media_type, disposition, body, is_message, is_typed)


def with_line_feeds(data: bytes) -> bytes:
    """Return ``data`` with each kind of line end turned into LF."""
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _readable_body(parsed: Parsed, about: Description, slots: Slots) -> bytes | None:
    if media.may_be_text(about.media_type) and transfer.is_known(about.encoding):
        data = transfer.decode_body(parsed.body(), about.encoding)
        is_table = about.media_type in media.TABLES
        if media.is_text(data, about.media_type) and (
            not is_table or read_table(decode_text(data, about.charset))
        ):
            return data
    if media.SIGNATURE.fullmatch(about.media_type):
        slots.findings.signatures += 1
    else:
        slots.findings.attachments[media.kind_of(about.media_type, about.filename)] += 1
    return None


def _label(value: str, parameters: dict[str, str], header: str, slots: Slots) -> Label:
    filled = {}
    for name, text in parameters.items():
        if name not in _STORAGE_PARAMETERS:
            slots.note_name("media types and their parameters", name)
            column = "attachment.filename" if name in ("name", "filename") else f"{header}.{name}"
            filled[name] = slots.add(column, text)
    slots.note_name("media types and their parameters", value)
    return Label(value, filled)


def _content(data: bytes, about: Description, parsed: Parsed, slots: Slots) -> Content:
    text = decode_text(data, about.charset)
    newline = "\r\n" if "\r\n" in text else "\n"
    if about.media_type in media.CARDS:
        return Card(text, slots, newline=newline)
    if about.media_type in media.TABLES and (table := read_table(text)):
        return Sheet(*table, slots, newline=newline)
    if about.parameters.get("format", "").lower() == "flowed":
        text = unflow(text, deletes_spaces=about.parameters.get("delsp", "").lower() == "yes")
    # After a broken header, the others are taken for the body.
    if parsed.defects:
        text = decode_words(text)
    if about.disposition == "attachment":
        return Prose("attachment.text", text, slots)
    return Prose("body.html" if about.media_type == "text/html" else "body", text, slots)


def _margin(stored: str) -> str:
    return decode_words(decode_text(stored_bytes(stored)))
