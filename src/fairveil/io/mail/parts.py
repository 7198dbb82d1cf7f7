"""A message as a tree of parts, without those that cannot be scanned. Lines end in LF."""

import base64
import codecs
import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from fairveil.errors import FairveilError
from fairveil.io.compound import Build, Collector, Value
from fairveil.io.mail.cards import read_card
from fairveil.io.mail.encodings import decode_text, encode_body, encode_text
from fairveil.io.mail.headers import SIGNATURE_HEADERS, read_header, written_name
from fairveil.io.mail.media import DROPPED, MESSAGES, Description, Parsed, stored_bytes
from fairveil.io.mail.syntax import encode_word, header_line, serialise_parameter
from fairveil.io.mail.tables import read_old_table
from fairveil.io.registry import format_by_extension, output_name
from fairveil.text.encoded.header_words import decode_words

_BuildBody = Callable[[], tuple[bytes, str, dict[str, str]]]
"""Returns a body's bytes, its transfer encoding, and the parameters that its type needs."""

_SIGNATURES = (
    "Signatures, keys and headers that encode who sent or received a message "
    "(DKIM, ARC, S/MIME, PGP and the like) were dropped"
)
_MALFORMED = (
    "Malformed messages or parts were scanned as text and rebuilt, without any lines that belong "
    "nowhere"
)
# These describe the stored body, so they are written anew or would be wrong.
_STORAGE_HEADERS = re.compile(
    r"mime-version|lines|content-(?:type|transfer-encoding|disposition|length|md5)"
)
_STORAGE_PARAMETERS = frozenset("boundary charset delsp format micalg protocol size".split())
_SIGNATURE = re.compile(r"application/(?:x-)?(?:pkcs7-signature|pgp-signature|pgp-keys)")
_CARD = re.compile(r"text/(?:(?:x-)?vcard|directory|calendar|x-vcalendar)")
_FORMATS = {"text/csv": "csv", "text/tab-separated-values": "tsv", "application/json": "json"}
# Each block ends at its last line, or where the lines stop looking like it, so none is read twice.
_ARMOUR = re.compile(
    r"""^[>\ ]*+-----BEGIN\ (?!PGP\ SIGNED|FORWARDED|ORIGINAL)[A-Z0-9 ]++-----[ \t\r]*+\n
    (?>[>\ ]*+(?:(?:Version|Comment|Charset|Hash):.*+|[A-Za-z0-9+/=]*+[ \t\r]*+)\n)*+
    (?:[>\ ]*+-----END\ [A-Z0-9 ]++-----[ \t\r]*+\n?)?""",
    re.MULTILINE | re.VERBOSE,
)
_UUENCODED = re.compile(
    r"^begin [0-7]{3,4} .*+\n(?>[!-M][ -`]*+\r?\n)++(?:[ `]?\r?\n)?(?:end\b\r?\n?)?", re.MULTILINE
)


def read_part(
    parsed: Parsed, collector: Collector, charset: str, *, is_message: bool, ends_line: bool = False
) -> Build | None:
    """Read a part, or return None if it is dropped. A message only loses its body.

    ``charset`` is the user's, for text that declares none. If the part ``ends_line``, the last of
    its new bytes is a line feed.
    """
    about = Description(parsed, charset)
    if about.charset:
        about = Description(parsed, about.charset)
    collector.removed[_MALFORMED] += bool(parsed.defects)
    kept = about.headers
    data = b"" if parsed.parts else about.readable_body(parsed)
    if data is None and about.kind() == "Outlook item":
        data = _from_outlook(parsed, about)
    build_file = None if data is not None else _read_file(parsed, about, collector)
    if data is None and not build_file:
        is_signature = _SIGNATURE.fullmatch(about.media_type)
        collector.removed[_SIGNATURES if is_signature else DROPPED.format(about.kind())] += 1
        if not is_message:
            return None
        about, data = Description(parsed.parse(b"\n"), ""), b""

    headers = []
    for name, raw in kept:
        if SIGNATURE_HEADERS.fullmatch(name.lower()):
            collector.removed[_SIGNATURES] += 1
        elif not _STORAGE_HEADERS.fullmatch(name.lower()):
            headers.append(read_header(name, raw, collector))
    content_type = _read_type("Content-Type", about.media_type, about.parameters, collector)
    disposition = about.disposition and _read_type(
        "Content-Disposition", about.disposition, about.file_parameters, collector
    )
    data = data or b""
    if parsed.parts:
        build_body = _read_multipart(parsed, collector, charset)
    elif build_file:
        build_body = lambda: (base64.encodebytes(build_file()), "base64", {})  # noqa: E731
    elif MESSAGES.fullmatch(about.media_type):
        inner = parsed.parse(re.sub(rb"\r\n?", b"\n", data))
        within = replace(collector, within=("message",))
        message = read_part(inner, within, charset, is_message=True, ends_line=ends_line)
        build_body = lambda: _unencoded(message() if message else b"")  # noqa: E731
    else:
        text = decode_text(data, about.charset or charset)
        build_text = _read_text(text, about, collector, is_malformed=bool(parsed.defects))
        # Without its byte-order mark, Excel misreads a CSV file.
        has_mark = data.startswith(codecs.BOM_UTF8)

        def build_body() -> tuple[bytes, str, dict[str, str]]:
            new, label = encode_text(build_text(), about.charset, has_mark=has_mark)
            stored = encode_body(new, about.encoding, must_end_line=ends_line)
            return *stored, {"charset": label} if label else {}

    # A file without a single header would not be recognised as mail.
    is_typed = not is_message or "content-type" in parsed or not (headers or parsed.depth)

    def build() -> bytes:
        body, encoding, parameters = build_body()
        lines = [build_header() for build_header in headers]
        if is_typed or parameters or encoding:
            lines += b"MIME-Version: 1.0\n" * is_message, content_type(parameters)
        if encoding:
            lines.append(header_line("Content-Transfer-Encoding", encoding))
        return b"".join([*lines, disposition({}) if disposition else b"", b"\n", body])

    return build


def _read_file(parsed: Parsed, about: Description, collector: Collector) -> Build | None:
    """Read an attachment that is no text by the reader of its format, if there is one."""
    data = about.body(parsed)
    return collector.add_file("attachment", f"attached{about.extension}", data) if data else None


def _from_outlook(parsed: Parsed, about: Description) -> bytes | None:
    """Return an attached .msg file as the ordinary message that is put back in its place."""
    from fairveil.io.mail.outlook import as_mail

    with suppress(FairveilError):
        data = as_mail(about.body(parsed) or b"", "an attachment")
        about.media_type = "message/rfc822"
        for parameters in (about.parameters, about.file_parameters):
            parameters |= {key: output_name(text) for key, text in parameters.items()}
        return data
    return None


def _read_type(
    header: str, value: str, parameters: dict[str, str], collector: Collector
) -> Callable[[dict[str, str]], bytes]:
    """Read Content-Type or Content-Disposition. The builder takes the parameters to put first."""
    values = {}
    for name, text in parameters.items():
        if name not in _STORAGE_PARAMETERS:
            column = f"{header}.{collector.columns.names.read(name)}"
            column = "attachment.filename" if name in ("name", "filename") else column
            values[name] = collector.add(column.lower(), text)
            if column == "attachment.filename" and format_by_extension(text):
                collector.fitters.append(partial(_keep_extension, values[name]))

    def build(first: dict[str, str]) -> bytes:
        new = first | {written_name(collector, name): each.new for name, each in values.items()}
        spelled = "".join(map(serialise_parameter, new, new.values()))
        return header_line(header, written_name(collector, value) + spelled)

    return build


def _keep_extension(name: Value) -> None:
    """The "csv" of "Ann_Lee.csv" may be taken for a surname."""
    dot = name.text.rindex(".")
    name.edits = [edit for edit in name.edits if edit.start < dot]
    if name.edits and (last := name.edits[-1]).end > dot:
        stem = last.replacement.rpartition(".")[0] or last.replacement
        name.edits[-1] = replace(last, replacement=stem + name.text[dot : last.end])


def _read_multipart(parsed: Parsed, collector: Collector, charset: str) -> _BuildBody:
    preamble = _read_margin("preamble", parsed.preamble or "", collector)
    parts = [read_part(part, collector, charset, is_message=False) for part in parsed.parts]
    # A multipart needs at least one part.
    if not any(parts):
        parts = [read_part(parsed.parse(b"\n"), collector, charset, is_message=False)]
    epilogue = _read_margin("epilogue", (parsed.epilogue or "").removesuffix("\n"), collector)

    def build() -> tuple[bytes, str, dict[str, str]]:
        before, built, after = preamble(), [part() for part in parts if part], epilogue()
        # No text can hold its own hash. The old boundary might name a user or a machine.
        boundary = "=_" + hashlib.sha256(b"".join([before, *built, after])).hexdigest()[:24]
        line = f"--{boundary}".encode()
        enclosed = b"".join(line + b"\n" + part + b"\n" for part in built)
        return _unencoded(before + enclosed + line + b"--\n" + after, boundary=boundary)

    return build


def _unencoded(body: bytes, **parameters: str) -> tuple[bytes, str, dict[str, str]]:
    return body, "" if body.isascii() else "8bit", parameters


def _read_margin(column: str, stored: str, collector: Collector) -> Build:
    """Read a preamble or an epilogue, which has no transfer encoding of its own."""
    value = collector.add(column, decode_words(decode_text(stored_bytes(stored))))

    def build() -> bytes:
        text = (
            encode_word(value.new) if re.search(r"\r|=\?|\A\ufeff|\x1b", value.new) else value.new
        )
        return text.encode() + b"\n" if text else b""

    return build


def _read_text(
    text: str, about: Description, collector: Collector, *, is_malformed: bool
) -> Callable[[], str]:
    if _CARD.fullmatch(about.media_type):
        return read_card(text, collector)
    is_page = about.media_type == "text/html" and about.disposition == "attachment"
    # A broken file is scanned as text.
    if format := "html" if is_page else _FORMATS.get(about.media_type):
        if not collector.old_headers:
            if build := collector.add_text_file("attachment", text, format):
                return build
        elif format.endswith("sv"):
            with suppress(FairveilError):
                return read_old_table(text, collector, next(collector.old_headers, None))
    if about.parameters.get("format", "").lower() == "flowed":
        text = _unflow(text, deletes_spaces=about.parameters.get("delsp", "").lower() == "yes")
    # After a broken header, the others are taken for the body.
    text, signatures = _ARMOUR.subn("", decode_words(text) if is_malformed else text)
    text, files = _UUENCODED.subn("", text)
    collector.removed.update({_SIGNATURES: signatures, DROPPED.format("uuencoded"): files})
    column = "body.html" if about.media_type == "text/html" else "body"
    value = collector.add("attachment.text" if about.disposition == "attachment" else column, text)
    return lambda: value.new


def _unflow(text: str, *, deletes_spaces: bool) -> str:
    """Join the lines of format=flowed text (RFC 3676), whose breaks may fall inside a name."""
    pieces: list[str] = []
    open_depth = None
    for line in re.split(r"\r?\n", text):
        content = line.lstrip(">")
        depth = len(line) - len(content)
        content = content.removeprefix(" ")
        if depth != open_depth or content == "-- ":
            pieces += "\n", ">" * depth + " " * bool(depth and content)
        is_flowed = content.endswith(" ") and content != "-- "
        pieces.append(content[:-1] if is_flowed and deletes_spaces else content)
        open_depth = depth if is_flowed else None
    return "".join(pieces[1:])
