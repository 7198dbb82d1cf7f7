"""Take the encodings off a text, one layer at a time."""

from collections import Counter
from collections.abc import Callable, Sequence

from fairveil.text.encoded.base64_blocks import read_base64, remove_base64
from fairveil.text.encoded.escapes import read_colours, read_entities, read_json_escapes
from fairveil.text.encoded.exports import (
    read_mojibake,
    read_office_escapes,
    read_rewritten_links,
    read_spelled_words,
)
from fairveil.text.encoded.header_words import read_header_words
from fairveil.text.encoded.layers import Layer
from fairveil.text.encoded.markup import read_markup
from fairveil.text.encoded.percent import read_named_values, read_percent
from fairveil.text.encoded.quoted_printable import read_quoted_printable

DEPTH = 4
# From the outside in, as they usually nest.
_READERS: tuple[Callable[[str], Layer | None], ...] = (
    read_office_escapes,
    read_colours,
    read_json_escapes,
    read_header_words,
    read_quoted_printable,
    read_markup,
    read_entities,
    read_rewritten_links,
    read_percent,
    read_base64,
    read_mojibake,
    read_named_values,
    read_spelled_words,
)


def read_layers(text: str, unread: Sequence[str]) -> list[Layer]:
    """Return the layers, outermost first: up to ``DEPTH`` of each encoding."""
    layers: list[Layer] = []
    uses: Counter[object] = Counter()
    at = 0
    while at < len(_READERS):
        read = _READERS[at]
        if read is read_base64:
            layer = read_base64(text, unread) if uses[read] < DEPTH else remove_base64(text)
        else:
            layer = read(text) if uses[read] < DEPTH else None
        if layer:
            layers.append(layer)
            text = layer.text
            uses[read] += 1
        # What one layer lays bare may be of a kind that has had its turn.
        at = 0 if layer else at + 1
    return layers
