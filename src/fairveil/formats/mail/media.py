"""Tell which parts can be read as text, and what to call those that cannot."""

import re
from pathlib import PurePosixPath

from fairveil.formats.mail.charsets import wide_encoding

MESSAGES = frozenset(["message/rfc822", "message/global", "message/news", "text/rfc822-headers"])
CARDS = frozenset(
    ["text/vcard", "text/x-vcard", "text/directory", "text/calendar", "text/x-vcalendar"]
)
TABLES = frozenset(["text/csv", "text/tab-separated-values"])
SIGNATURE = re.compile(r"application/(?:x-)?(?:pkcs7-signature|pgp-signature|pgp-keys)")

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


def true_type(declared: str, filename: str) -> str:
    """Return a part's media type, from its file's extension if the declared one says little."""
    if declared in _VAGUE:
        return _BY_EXTENSION.get(PurePosixPath(filename.lower()).suffix, declared)
    return _SYNONYMS.get(declared, declared)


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
