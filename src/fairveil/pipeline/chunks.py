"""Group records into chunks. Their bounds depend on the input alone, never on the machine."""

from collections.abc import Iterable, Iterator

from fairveil.records import Record

# Chunks double in size: small ones show progress soon, and large ones share more distinct words.
_FIRST_CHARACTERS = 1 << 15
MOST_CHARACTERS = 1 << 18
# What an empty record still costs.
_RECORD_CHARACTERS = 16


def chunks(records: Iterable[Record]) -> Iterator[list[Record]]:
    chunk: list[Record] = []
    size, limit = 0, _FIRST_CHARACTERS
    for record in records:
        chunk.append(record)
        size += record.size() + _RECORD_CHARACTERS
        if size >= limit:
            yield chunk
            chunk, size, limit = [], 0, min(2 * limit, MOST_CHARACTERS)
    if chunk:
        yield chunk
