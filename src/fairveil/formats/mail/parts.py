"""A message as a tree of parts, which spells itself with LF line ends."""

import hashlib
import re
from dataclasses import dataclass
from typing import Protocol

from fairveil.formats.mail.charsets import encode_text
from fairveil.formats.mail.headers import Header
from fairveil.formats.mail.parameters import spell_parameter
from fairveil.formats.mail.slots import Slot, Texts
from fairveil.formats.mail.transfer import encode_body
from fairveil.formats.mail.words import encode_words, header_line


class Content(Protocol):
    """What a text part holds."""

    def spell(self, texts: Texts) -> str: ...


@dataclass(frozen=True, slots=True)
class Leaf:
    """Text, and how it was stored."""

    content: Content
    charset: str
    encoding: str
    has_mark: bool
    """Whether it began with UTF-8's byte-order mark, without which Excel misreads a CSV file."""


@dataclass(frozen=True, slots=True)
class Branches:
    """The parts of a multipart, and the text before and after them."""

    preamble: Slot
    parts: "list[Part]"
    epilogue: Slot


@dataclass(frozen=True, slots=True)
class Label:
    """The value of Content-Type or Content-Disposition."""

    value: str
    parameters: dict[str, Slot]

    def spell(self, texts: Texts, **more: str) -> str:
        given = {name: text for name, text in more.items() if text}
        parameters = given | {name: texts[slot] for name, slot in self.parameters.items()}
        return self.value + "".join(spell_parameter(*each) for each in parameters.items())


@dataclass(frozen=True, slots=True)
class Part:
    """A message or a part of one. The headers that describe its body are written anew."""

    headers: list[Header]
    media_type: Label
    disposition: Label | None
    body: "Leaf | Branches | Part"
    is_message: bool
    is_typed: bool
    """Whether Content-Type is written even where it would say nothing new."""

    def spell(self, texts: Texts, *, must_end_line: bool = False) -> bytes:
        """Return the part's bytes. With ``must_end_line``, the last of them is a line feed."""
        charset = boundary = encoding = ""
        if isinstance(self.body, Leaf):
            text = self.body.content.spell(texts)
            data, charset = encode_text(text, self.body.charset, has_mark=self.body.has_mark)
            body, encoding = encode_body(data, self.body.encoding, must_end_line=must_end_line)
        elif isinstance(self.body, Part):
            body = self.body.spell(texts, must_end_line=must_end_line)
            encoding = "" if body.isascii() else "8bit"
        else:
            parts = [part.spell(texts) for part in self.body.parts]
            body, boundary = _enclose(texts[self.body.preamble], parts, texts[self.body.epilogue])
            encoding = "" if body.isascii() else "8bit"

        lines = [header.spell(texts) for header in self.headers]
        if self.is_typed or charset or encoding:
            if self.is_message:
                lines.append(b"MIME-Version: 1.0\n")
            value = self.media_type.spell(texts, charset=charset, boundary=boundary)
            lines.append(header_line("Content-Type", value))
        if encoding:
            lines.append(header_line("Content-Transfer-Encoding", encoding))
        if self.disposition:
            lines.append(header_line("Content-Disposition", self.disposition.spell(texts)))
        return b"".join([*lines, b"\n", body])


def _enclose(preamble: str, parts: list[bytes], epilogue: str) -> tuple[bytes, str]:
    before, after = _margin(preamble), _margin(epilogue)
    # No text can hold its own hash. The old boundary might hold the name of a user or a machine.
    boundary = "=_" + hashlib.sha256(b"".join([before, *parts, after])).hexdigest()[:24]
    line = f"--{boundary}".encode()
    enclosed = b"".join(line + b"\n" + part + b"\n" for part in parts)
    return before + enclosed + line + b"--\n" + after, boundary


def _margin(text: str) -> bytes:
    """Spell a preamble or an epilogue, which has no transfer encoding of its own."""
    if re.search(r"\r|=\?|\A\ufeff|\x1b", text):
        text = encode_words(text)
    return text.encode() + b"\n" if text else b""
