"""Cut records into chunks. Their bounds depend on the input alone, never on the machine."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256

from fairveil.text.document import Document

Chunk = Sequence[Document]

# Chunks double in size: small ones show progress soon, and large ones share more distinct words.
_FIRST_CHARACTERS = 1 << 15
MOST_CHARACTERS = 1 << 18
# What an empty record still costs.
RECORD_CHARACTERS = 16


def chunks(records: Iterable[Document], limit: int = _FIRST_CHARACTERS) -> Iterator[list[Document]]:
    chunk: list[Document] = []
    size = 0
    for record in records:
        chunk.append(record)
        size += record.size() + RECORD_CHARACTERS
        if size >= limit:
            yield chunk
            chunk, size, limit = [], 0, min(2 * limit, MOST_CHARACTERS)
    if chunk:
        yield chunk


def digest_of(chunk: Chunk) -> bytes:
    """Edits fit only the text that they were made for. On any other they would miss its names."""
    texts = [[field.text for field in record.segments] for record in chunk]
    return sha256(ascii(texts).encode()).digest()
