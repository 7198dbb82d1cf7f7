"""What a part holds, whether that can be read as text, and what to call it if not."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from fairveil.io.mail.encodings import wide_encoding
from fairveil.io.mail.parsing import Parsed
from fairveil.io.mail.syntax import read_parameters, unfold

MESSAGES = frozenset(["message/rfc822", "message/global", "message/news", "text/rfc822-headers"])
CARDS = frozenset(
    ["text/vcard", "text/x-vcard", "text/directory", "text/calendar", "text/x-vcalendar"]
)
TABLES = frozenset(["text/csv", "text/tab-separated-values"])
SIGNATURE = re.compile(r"application/(?:x-)?(?:pkcs7-signature|pgp-signature|pgp-keys)")

_MEDIA_TYPE = re.compile(r"(?a)\s*([\w.+-]{1,80}/[\w.+-]{1,80})")
_SEALED = frozenset(["multipart/signed", "multipart/encrypted"])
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
    ".htm": "text/html",
    ".html": "text/html",
    ".ics": "text/calendar",
    ".json": "application/json",
    ".log": "text/plain",
    ".md": "text/plain",
    ".tsv": "text/tab-separated-values",
    ".txt": "text/plain",
    ".vcf": "text/vcard",
    ".xml": "application/xml",
}
_BINARY = re.compile(rb"%PDF-\d|\{\\rtf|PK\x03\x04|\xd0\xcf\x11\xe0|\x89PNG|\xff\xd8\xff|\x1f\x8b")
_JSON_ESCAPE = re.compile(rb"\\[unrt]")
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


@dataclass
class Description:
    """The values and parameters of Content-Type, -Transfer-Encoding and -Disposition."""

    media_type: str
    parameters: dict[str, str]
    encoding: str
    disposition: str | None
    file_parameters: dict[str, str]

    @property
    def charset(self) -> str:
        return self.parameters.get("charset", "").strip().lower()

    @property
    def filename(self) -> str:
        return self.file_parameters.get("filename") or self.parameters.get("name", "")


def describe(parsed: Parsed, headers: list[tuple[str, str]]) -> Description:
    """Read ``headers``, of which the first of each name counts, and correct the media type."""
    values = {name.lower(): unfold(raw) for name, raw in reversed(headers)}
    content_type = values.get("content-type", "")
    declared = _MEDIA_TYPE.match(content_type.lower())
    encoding = re.search(r"[\w-]+", values.get("content-transfer-encoding", "").lower())
    disposition = values.get("content-disposition", "")
    shown = "inline" if disposition.lower().startswith("inline") else "attachment"
    about = Description(
        declared[1] if declared else parsed.get_default_type(),
        read_parameters(content_type),
        encoding[0] if encoding else "",
        shown if disposition else None,
        read_parameters(f";{disposition}"),
    )
    is_multipart = about.media_type.startswith("multipart/")
    if parsed.parts and (about.media_type in _SEALED or not is_multipart):
        about.media_type = "multipart/mixed"
    elif is_multipart and not parsed.parts:
        about.media_type = "text/plain"
    elif about.media_type in _VAGUE:
        extension = PurePosixPath(about.filename.lower()).suffix
        about.media_type = _BY_EXTENSION.get(extension, about.media_type)
    about.media_type = _SYNONYMS.get(about.media_type, about.media_type)
    return about


def may_be_text(media_type: str) -> bool:
    """Tell whether parts of this type are worth decoding."""
    return media_type in MESSAGES or bool(_TEXT.fullmatch(media_type) and media_type.isascii())


def is_text(data: bytes, media_type: str) -> bool:
    """Tell whether a part's bytes are the readable text that their type promises."""
    if media_type in MESSAGES:
        return b"\0" not in data[:100]
    if _BINARY.match(data) or (media_type == "application/json" and _JSON_ESCAPE.search(data)):
        return False
    return data.rstrip(b"\0\n").count(0) < 4 or wide_encoding(data) is not None


def kind_of(media_type: str, filename: str) -> str:
    """Return what the summary calls a part that was dropped."""
    for clue in (media_type, PurePosixPath(filename.lower()).suffix):
        for kind, pattern in _KINDS.items():
            if re.search(pattern, clue):
                return kind
    return "other"
