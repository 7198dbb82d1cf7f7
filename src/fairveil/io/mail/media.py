"""Parse a message with the `email` package, within limits, and tell what each part holds."""

import re
from collections import Counter
from contextlib import suppress
from email.feedparser import BytesFeedParser
from email.message import Message
from pathlib import PurePosixPath
from typing import Any

from fairveil.errors import FairveilError
from fairveil.io.mail.encodings import TRANSFER_ENCODINGS, decode_body, decode_text, wide_encoding
from fairveil.io.mail.syntax import read_parameters, unfold
from fairveil.limits import RECORD_SIZE, check_nesting, record_too_large

MOST_PARTS = 10_000
LONGEST_HEADER = 256_000
# The `email` package reads these parameters in quadratic time.
LONGEST_CONTENT_TYPE = 16_000
DROPPED = "Attachments that cannot be scanned were dropped ({})"

MESSAGES = re.compile(r"message/(?:rfc822|global|news)|text/rfc822-headers")
_MEDIA_TYPE = re.compile(r"(?a)\s*([\w.+-]{1,80}/[\w.+-]{1,80})")
_TEXT = re.compile(
    r"text/(?!rtf|richtext)[\w.+-]+|application/(?:json|xml|xhtml\+xml)"
    r"|message/(?:global-)?(?:delivery-status|disposition-notification|feedback-report|headers)"
)
_SYNONYMS = {
    "application/ics": "text/calendar",
    "application/csv": "text/csv",
    "text/comma-separated-values": "text/csv",
}
# Mailers give these types to any file. Windows calls CSV an Excel file.
_VAGUE = frozenset(["application/octet-stream", "application/vnd.ms-excel", "text/plain"])
_BY_EXTENSION = {
    ".csv": "text/csv",
    ".eml": "message/rfc822",
    ".ics": "text/calendar",
    ".json": "application/json",
    ".tsv": "text/tab-separated-values",
    ".vcf": "text/vcard",
    ".xml": "application/xml",
    **dict.fromkeys([".htm", ".html"], "text/html"),
    **dict.fromkeys([".log", ".md", ".txt"], "text/plain"),
}
_BINARY = re.compile(rb"%PDF-\d|\{\\rtf|PK\x03\x04|\xd0\xcf\x11\xe0|\x89PNG|\xff\xd8\xff|\x1f\x8b")
# Fixed words, since a type that is copied from a message could hold anything.
_KINDS = {
    "encrypted": r"pkcs7|pgp|\.(?:gpg|p7m)$",
    "PDF": r"pdf",
    "image": r"^image/|\.(?:png|jpe?g|gif|tiff?|heic)$",
    "audio or video": r"^audio/|^video/",
    "Office document": r"officedocument|opendocument|ms-?(?:word|excel|powerpoint)|rtf"
    r"|\.(?:doc|xls|ppt)[xm]?$",
    "Outlook item": r"ms-tnef|ms-outlook|\.msg$",
    "archive": r"zip|compressed|x-tar|\.(?:7z|rar|gz)$",
}


class Parsed(Message):
    """A part as it was stored. A message inside it is left as bytes, since it may be encoded.

    ``where`` is like "Message 3 of a.mbox". ``used`` counts the whole message's parts and bytes.
    """

    def __init__(self, where: str, used: Counter[str], depth: int = -1) -> None:
        super().__init__()
        self.where, self.used, self.depth = where, used, depth
        self.parts: list[Parsed] = []
        used["parts"] += depth >= 0
        if used["parts"] > MOST_PARTS:
            raise FairveilError(
                f"{where} has more than the limit of {MOST_PARTS:,} parts: remove it."
            )

    def parse(self, data: bytes) -> "Parsed":
        """Return the message in ``data``, which lies inside this part."""
        check_nesting(self.depth + 1, self.where)
        # A forwarded message is parsed once for each level.
        self.used["bytes"] += len(data)
        if self.used["bytes"] > 4 * RECORD_SIZE:
            raise record_too_large(self.where, "remove the messages that it forwards")
        parser = BytesFeedParser(lambda: Parsed(self.where, self.used, self.depth + 1))
        # The parser's error may hold the data, so it is not chained.
        with suppress(TypeError, LookupError):
            try:
                for start in range(0, len(data), 1 << 16):
                    parser.feed(data[start : start + (1 << 16)])
                return parser.close()
            except ValueError as error:
                if isinstance(error, FairveilError):
                    raise
        raise FairveilError(f"{self.where} has a broken Content-Type header: mend or remove it.")

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        check_nesting(payload.depth, self.where)
        self.parts.append(payload)
        super().attach(payload)

    def set_raw(self, name: str, value: Any) -> None:
        limit = LONGEST_CONTENT_TYPE if name.lower() == "content-type" else LONGEST_HEADER
        if len(name) + len(value) > limit:
            raise FairveilError(
                f"{self.where} has a header past the limit of {limit:,} bytes: shorten it."
            )
        super().set_raw(name, value)

    def get_content_type(self) -> str:
        declared = super().get_content_type()
        return "application/octet-stream" if declared.startswith("message/") else declared


class Description:
    """A part's ``headers``, still folded, and what the first of each name says of its ``data``.

    The headers' 8-bit bytes may be in ``charset``. The media type is corrected where it is wrong.
    """

    def __init__(self, parsed: Parsed, charset: str) -> None:
        self.headers = [
            (name, decode_text(stored_bytes(raw), "" if raw.isascii() else charset))
            for name, raw in parsed.raw_items()
        ]
        values = {name.lower(): unfold(raw) for name, raw in reversed(self.headers)}
        self.parameters = read_parameters(values.get("content-type", ""))
        self.charset = self.parameters.get("charset", "").strip().lower()
        encoding = re.search(r"[\w-]+", values.get("content-transfer-encoding", "").lower())
        self.encoding = encoding[0] if encoding else ""
        disposition = values.get("content-disposition", "")
        shown = "inline" if disposition.lower().startswith("inline") else "attachment"
        self.disposition = disposition and shown
        self.file_parameters = read_parameters(f";{disposition}")
        filename = self.file_parameters.get("filename") or self.parameters.get("name", "")
        self.extension = PurePosixPath(filename.lower()).suffix

        declared = _MEDIA_TYPE.match(values.get("content-type", "").lower())
        media_type = declared[1] if declared else parsed.get_default_type()
        if parsed.parts and not re.match(r"multipart/(?!signed$|encrypted$)", media_type):
            media_type = "multipart/mixed"
        elif media_type.startswith("multipart/") and not parsed.parts:
            media_type = "text/plain"
        elif media_type in _VAGUE:
            media_type = _BY_EXTENSION.get(self.extension, media_type)
        self.media_type = _SYNONYMS.get(media_type, media_type)

    def body(self, parsed: Parsed) -> bytes | None:
        """Return the decoded body of a part without parts, unless its encoding is unknown."""
        # `get_payload` would replace the bytes that do not suit the declared charset.
        stored = stored_bytes(vars(parsed)["_payload"] or "")
        return decode_body(stored, self.encoding) if self.encoding in TRANSFER_ENCODINGS else None

    def readable_body(self, parsed: Parsed) -> bytes | None:
        """Return the body, if it is the message or the text that its type promises."""
        is_message = MESSAGES.fullmatch(self.media_type)
        data = self.body(parsed) if is_message or _TEXT.fullmatch(self.media_type) else None
        if data is None or is_message:
            return None if data and b"\0" in data[:100] else data
        is_text = data.rstrip(b"\0\n").count(0) < 4 or wide_encoding(data)
        return data if is_text and not _BINARY.match(data) else None

    def kind(self) -> str:
        """Return what the summary calls the part if it is dropped."""
        clues = self.media_type, self.extension
        kinds = (kind for clue in clues for kind, sign in _KINDS.items() if re.search(sign, clue))
        return next(kinds, "other")


def stored_bytes(text: str) -> bytes:
    """Return the bytes that the parser made ``text`` from."""
    return text.encode("ascii", "surrogateescape")
