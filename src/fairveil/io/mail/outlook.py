"""Outlook's .msg files, turned into ordinary mail."""

import base64
import io
import re
import struct
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime, quote
from hashlib import sha256
from typing import Any

import compressed_rtf
import olefile
from striprtf.striprtf import rtf_to_text

from fairveil.errors import FairveilError
from fairveil.io.mail.encodings import decode_text, encode_body
from fairveil.io.mail.syntax import encode_word, header_line, is_plain, serialise_parameter
from fairveil.limits import Budget

# The numbers are those of the properties in Microsoft's MS-OXPROPS.
_HEADERS = {"Subject": 0x0037, "Message-ID": 0x1035, "In-Reply-To": 0x1042, "References": 0x1039}
_RECIPIENTS = {1: "To", 2: "Cc", 3: "Bcc"}
_SENT_HEADER = re.compile(r"(?im)^(?!content-|mime-)([!-9;-~]++):.*+(?:\n[ \t].*+)*+")
_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)


def as_mail(data: bytes, name: str) -> bytes:
    """Return the message with its headers, bodies and attachments, as an .eml file has it."""
    try:
        with olefile.OleFileIO(io.BytesIO(data)) as file:
            # Streams may share their sectors.
            return _Item(file, file.root, [], Budget(2 * len(data)), 32).message()
    # The libraries raise all kinds of errors, which may quote the data.
    except Exception:
        raise FairveilError(
            f"The input, {name}, is damaged or no Outlook message: save it again, or as .eml."
        ) from None


class _Item:
    """A message, a recipient or an attachment. Its fixed-size properties begin at ``offset``."""

    def __init__(
        self, file: olefile.OleFileIO, entry: Any, path: list[str], budget: Budget, offset: int
    ) -> None:
        self._file, self._entries, self._path, self._budget = file, entry.kids_dict, path, budget
        table = self._stream("__properties_version1.0")[offset:]
        rows = struct.iter_unpack("<HHIQ", table[: len(table) // 16 * 16])
        self._numbers = {
            key: value if kind == 0x40 else value & 0xFFFFFFFF for kind, key, _, value in rows
        }

    def message(self) -> bytes:
        headers = {"From": self._mailbox(0x0C1A, 0x5D01, 0x0C1F)}
        for recipient in self._items("__recip"):
            name = _RECIPIENTS.get(recipient._numbers.get(0x0C15, 1) & 3, "To")
            mailbox = recipient._mailbox(0x3001, 0x39FE, 0x3003)
            headers[name] = f"{headers[name]}, {mailbox}" if name in headers else mailbox
        if ticks := self._numbers.get(0x0039) or self._numbers.get(0x0E06):
            headers["Date"] = format_datetime(_EPOCH + timedelta(seconds=ticks // 10_000_000))
        headers |= {name: _header_text(self._text(key)) for name, key in _HEADERS.items()}
        own = {name.lower(): header_line(name, value) for name, value in headers.items() if value}
        sent = _SENT_HEADER.finditer(self._text(0x007D).replace("\r", ""))
        lines = [f"{header[0]}\n".encode() for header in sent if header[1].lower() not in own]
        parts = [self._body(), *(each._attachment() for each in self._items("__attach"))]
        return b"".join([*lines, *own.values(), self._multipart("mixed", parts)])

    def _body(self) -> bytes:
        text, html = self._text(0x1000), self._text(0x1013, self._numbers.get(0x3FDE))
        if not (text or html) and (rtf := self._bytes(0x1009)):
            source = compressed_rtf.decompress(rtf).decode("latin-1")
            text = rtf_to_text(source, errors="replace")  # type: ignore[no-untyped-call]
        parts = []
        for kind, body in {"plain": text, "html": html}.items():
            if body or (kind == "plain" and not html):
                data = body.replace("\r\n", "\n").encode()
                data, encoding = encode_body(data, "8bit", must_end_line=False)
                header = f"Content-Type: text/{kind}; charset=utf-8\n"
                parts.append(f"{header}Content-Transfer-Encoding: {encoding}\n\n".encode() + data)
        return self._multipart("alternative", parts)

    def _attachment(self) -> bytes:
        if inner := next(self._items("__substg1.0_3701000d", 24), None):
            return (
                b"Content-Type: message/rfc822\nContent-Disposition: attachment\n\n"
                + inner.message()
            )
        declared = re.fullmatch(r"(?!multipart)[\w.+-]+/[\w.+-]+", self._text(0x370E), re.ASCII)
        name, content_id = self._text(0x3707) or self._text(0x3704), self._text(0x3712)
        headers = {
            "Content-Type": declared[0] if declared else "application/octet-stream",
            "Content-Disposition": "attachment" + serialise_parameter("filename", name),
            "Content-ID": content_id and _header_text(f"<{content_id}>"),
            "Content-Transfer-Encoding": "base64",
        }
        lines = (header_line(name, value) for name, value in headers.items() if value)
        return b"".join([*lines, b"\n", base64.encodebytes(self._bytes(0x3701))])

    def _multipart(self, kind: str, parts: list[bytes]) -> bytes:
        if len(parts) == 1:
            return parts[0]
        line = b"--" + sha256(b"".join(parts)).hexdigest().encode()
        header = f'Content-Type: multipart/{kind}; boundary="{line[2:].decode()}"\n\n'.encode()
        return header + b"".join(line + b"\n" + part + b"\n" for part in parts) + line + b"--\n"

    def _mailbox(self, name_key: int, *address_keys: int) -> str:
        # Exchange has addresses of its own, such as "/O=ACME/CN=MOKAFOR", which no mailer can use.
        addresses = (re.fullmatch(r"[^\s<>]+@[^\s<>]+", self._text(key)) for key in address_keys)
        address, name = next(filter(None, addresses), None), self._text(name_key)
        phrase = name and (f'"{quote(name)}"' if is_plain(name) else encode_word(name))
        return f"{phrase} <{address[0]}>".strip() if address else phrase

    def _items(self, prefix: str, offset: int = 8) -> Iterator["_Item"]:
        for name, entry in sorted(self._entries.items()):
            if name.startswith(prefix) and "__properties_version1.0" in entry.kids_dict:
                yield _Item(self._file, entry, [*self._path, name], self._budget, offset)

    def _text(self, key: int, code_page: int | None = None) -> str:
        text = self._bytes(key, "001f").decode("utf-16-le", "replace")
        label = f"cp{code_page or self._numbers.get(0x3FFD, 0)}"
        return (text or decode_text(self._bytes(key, "001e") or self._bytes(key), label)).replace(
            "\0", ""
        )

    def _bytes(self, key: int, kind: str = "0102") -> bytes:
        name = f"__substg1.0_{key:04x}{kind}"
        return self._stream(name) if name in self._entries else b""

    def _stream(self, name: str) -> bytes:
        self._budget.spend(self._entries[name].size, "a message")
        return bytes(self._file.openstream([*self._path, name]).read())


def _header_text(text: str) -> str:
    return text if is_plain(text) else encode_word(text)
