"""Read a segment through every layer of encoding, and carry edits back into those layers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_letters, digits

from fairveil.text.source_map import SourceMap
from fairveil.text.spans import Edit, Span

_MARK = re.compile(r"[=&%+<\\\x1b]|\A[0-9]++\.(?:0++|[0-9]++[eE][0-9]++)\Z")
_MOJIBAKE = re.compile("[Â-ð][\x80-\xbfŒ-™]")
_LONE_LETTERS = re.compile(rb" a {1,3}a {1,3}a ")


def _outline(kept: str) -> bytes:
    """Return a table that turns these characters into "a", and all others into blanks."""
    return bytes(ord("a" if chr(byte) in kept else " ") for byte in range(256))


_BASE64 = _outline(ascii_letters + digits + "+/_-")
# What is not ASCII arrives as "?".
_WORDS = _outline(ascii_letters + digits + "?")


@dataclass(frozen=True, slots=True)
class View:
    """``text`` is what detectors and the rewriter see of a segment."""

    text: str
    layers: Sequence[SourceMap] = ()

    @property
    def removed(self) -> int:
        """How many blocks `source_edits` removes because they cannot be scanned."""
        return sum(len(layer.removals) for layer in self.layers)

    @property
    def before_blocks(self) -> str | None:
        """The segment as far as it can be decoded without reading base64. None if it has none."""
        has_blocks = (
            layer for layer in self.layers if layer.removals or any(c.block for c in layer.codes)
        )
        return next((layer.source for layer in has_blocks), None)

    def source_span(self, span: Span) -> Span:
        """Return the stretch of the segment that spells ``span``.

        Base64 packs characters together, so the stretches of neighbouring spans can overlap.
        """
        start, end = span.start, span.end
        for layer in reversed(self.layers):
            start, end = layer.source_range(start, end)
            if start == end:  # Only the blank line that sets a block apart has no spelling.
                start, end = max(0, start - 1), max(1, end)
        return replace(span, start=start, end=end) if self.layers else span

    def source_edits(self, edits: Sequence[Edit]) -> list[Edit]:
        """Turn sorted edits of ``text`` into sorted edits of the segment, and add the removals."""
        for layer in reversed(self.layers):
            edits = layer.source_edits(edits)
        return list(edits)


def decode(text: str, unread: Sequence[str] = ()) -> View:
    """Read whatever is encoded in ``text``. The strings in ``unread`` are not taken for base64."""
    # Quick tests spare most texts the decoders' patterns, which are many times slower.
    signs = (_MARK.search, may_hold_base64, may_be_spelled, may_be_mojibake)
    if "_x00" not in text and not any(sign(text) for sign in signs):
        return View(text)
    # Imported late: compiling the decoders' patterns would slow the start of every command.
    from fairveil.text.encoded.decoders import read_layers

    layers = read_layers(text, unread)
    return View(layers[-1].text if layers else text, layers)


def may_hold_base64(text: str) -> bool:
    outline = text.replace("=", "aaaaa").encode("ascii", "replace").translate(_BASE64)
    # Twelve characters are enough where they end in padding.
    return b"a" * 16 in outline or ";base64," in text


def may_be_spelled(text: str) -> bool:
    outline = f" {text} ".encode("ascii", "replace").translate(_WORDS)
    return _LONE_LETTERS.search(outline) is not None


def may_be_mojibake(text: str) -> bool:
    return not text.isascii() and _MOJIBAKE.search(text) is not None
