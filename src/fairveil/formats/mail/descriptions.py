"""What a part's headers say about its body."""

import re
from dataclasses import dataclass

from fairveil.formats.mail.headers import unfold
from fairveil.formats.mail.media import true_type
from fairveil.formats.mail.parameters import read_parameters
from fairveil.formats.mail.parsing import Parsed

_MEDIA_TYPE = re.compile(r"(?a)\s*([\w.+-]{1,80}/[\w.+-]{1,80})")
_SEALED = frozenset(["multipart/signed", "multipart/encrypted"])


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
    else:
        about.media_type = true_type(about.media_type, about.filename)
    return about
