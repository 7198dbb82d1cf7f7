"""Keep records as they were written, to give back the very bytes of an untouched file.

Values alone do not tell whether a cell had quotes, or whether JSON wrote "é" with an escape.
"""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256

from fairveil.io.splicing import TextRecord
from fairveil.replace.vault.values import short_digest
from fairveil.text.formulas import GUARD, becomes_formula
from fairveil.text.spans import Edit, apply_edits


class RunningDigest:
    """A digest of a file's text from its start, header included."""

    def __init__(self) -> None:
        self._hash = sha256()

    def add(self, lead: str, raw: str) -> str:
        """Take in one more record, and return the digest up to its end."""
        self._hash.update(_encoded(f"{len(lead)}:{lead}{len(raw)}:{raw}"))
        return short_digest(self._hash.digest())


class RawRecord(TextRecord):
    """A record with no fields, which a sink writes as it stands."""

    def splices(self, changes: Mapping[int, str]) -> Iterator[tuple[int, int, str]]:
        return iter(())


def serialise(record: TextRecord, texts: Sequence[str]) -> str:
    """Return ``record.raw`` as it is written with one new text for each field."""
    return apply_edits(record.raw, _splices(record, _changes(record, texts)))


def serialise_exactly(record: TextRecord, texts: Sequence[str]) -> str:
    """Like `serialise`, without the apostrophe that a table's writer puts before a formula."""
    changes = _changes(record, texts)
    formulas = {number: text for number, text in changes.items() if becomes_formula("", text)}
    unguarded = {
        edit.start: replace(edit, replacement=edit.replacement.replace(GUARD, "", 1))
        for edit in _splices(record, formulas)
        if edit.replacement.lstrip(' "').startswith(GUARD)
    }
    splices = _splices(record, changes)
    return apply_edits(record.raw, (unguarded.get(edit.start, edit) for edit in splices))


def difference(old: str, new: str) -> str:
    """Compress ``old`` with ``new`` as the dictionary, which leaves little but the edits."""
    packer = zlib.compressobj(wbits=-15, memLevel=5, zdict=_encoded(new))
    return b64encode(packer.compress(_encoded(old)) + packer.flush()).decode()


def undo_difference(stored: str, new: str) -> str:
    unpacker = zlib.decompressobj(wbits=-15, zdict=_encoded(new))
    return unpacker.decompress(b64decode(stored)).decode("utf-8", "surrogatepass")


def _changes(record: TextRecord, texts: Sequence[str]) -> dict[int, str]:
    pairs = enumerate(zip(record.segments, texts, strict=True))
    return {number: text for number, (field, text) in pairs if text != field.text}


def _splices(record: TextRecord, changes: Mapping[int, str]) -> list[Edit]:
    return [Edit(*splice) for splice in record.splices(changes)] if changes else []


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")
