"""A field as its reader would see it, through every layer of encoding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fairveil.text.encoded.layers import Layer
from fairveil.text.encoded.signs import may_be_encoded
from fairveil.text.spans import Edit, Span


@dataclass(frozen=True, slots=True)
class View:
    """``text`` is what detectors and the rewriter see of a field."""

    text: str
    layers: Sequence[Layer] = ()

    @property
    def removed(self) -> int:
        """How many blocks `source_edits` removes because they cannot be scanned."""
        return sum(len(layer.removals) for layer in self.layers)

    @property
    def before_blocks(self) -> str | None:
        """The field as far as it can be decoded without reading base64. None if it has none."""
        has_blocks = (
            layer for layer in self.layers if layer.removals or any(c.block for c in layer.codes)
        )
        return next((layer.source for layer in has_blocks), None)

    def source_span(self, span: Span) -> Span:
        """Return the stretch of the field that spells ``span``.

        Base64 packs characters together, so the stretches of neighbouring spans can overlap.
        """
        start, end = span.start, span.end
        for layer in reversed(self.layers):
            start, end = layer.source_range(start, end)
            if start == end:  # Only the blank line that sets a block apart has no spelling.
                start, end = max(0, start - 1), max(1, end)
        return replace(span, start=start, end=end) if self.layers else span

    def source_edits(self, edits: Sequence[Edit]) -> list[Edit]:
        """Turn sorted edits of ``text`` into sorted edits of the field, and add the removals."""
        for layer in reversed(self.layers):
            edits = layer.source_edits(edits)
        return list(edits)


def decode(text: str, unread: Sequence[str] = ()) -> View:
    """Read whatever is encoded in ``text``. The strings in ``unread`` are not taken for base64."""
    if not may_be_encoded(text):
        return View(text)
    # Imported late: compiling the readers' patterns would slow the start of every command.
    from fairveil.text.encoded.readers import read_layers

    layers = read_layers(text, unread)
    return View(layers[-1].text if layers else text, layers)
