"""What is sealed in a vault: gzipped JSON Lines, with a heading and then one entry a record."""

import gzip
import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, BinaryIO, NotRequired, TypedDict

from fairveil.io.columns.selection import Selection
from fairveil.io.splicing import TextRecord
from fairveil.io.storage.charsets import spellable
from fairveil.io.storage.decoding import split_lines
from fairveil.io.storage.inputs import open_input
from fairveil.io.storage.paths import Place
from fairveil.keys import Key
from fairveil.replace.vault.raw_text import RunningDigest, difference, serialise
from fairveil.replace.vault.sealing import Sealer, Unsealer
from fairveil.replace.vault.values import StoredValue, store
from fairveil.text.document import Document, Layout, Segment
from fairveil.text.spans import Edit, apply_edits

_GZIP = 31


class RowEntry(TypedDict):
    values: list[StoredValue]
    text_so_far: NotRequired[str]
    spelling: NotRequired[str]
    lines: NotRequired[int]
    """In plain text, how many lines the one value takes in the new file."""
    is_bare: NotRequired[bool]
    """Whether that value lacks the blank lines before it, and its last line end."""


class VaultWriter:
    """Streams a run's edits into ``stream``. Without `close`, the vault is refused as cut short.

    ``name`` is the input's own name, if that is to be restored too, and ``files`` counts the run's.
    """

    def __init__(
        self,
        stream: BinaryIO,
        key: Key,
        *,
        selection: Selection,
        layout: Layout,
        name: str | None = None,
        files: int = 1,
    ) -> None:
        self._stream, self._sealer = stream, Sealer(stream, key)
        self._packer = zlib.compressobj(wbits=_GZIP)
        self._text = RunningDigest()
        self._encoding = layout.get("legacy_encoding", "utf-8")
        self._is_plain = _is_plain_text(layout)
        heading = {"selection": selection.stored(), "layout": dict(layout)}
        self._write({**heading, "name": name, "files": files})

    def add(
        self,
        segments: Sequence[Segment],
        edits: Sequence[Sequence[Edit]],
        record: Document | None = None,
    ) -> None:
        """Take the next record's fields, and the sorted edits of each.

        Give the ``record`` that they come from, too. Without it the values still come back, but
        not always the original quotes, escapes and blank lines.
        """
        edits = [
            self._spellable(field.text, own) for field, own in zip(segments, edits, strict=True)
        ]
        source = record if isinstance(record, TextRecord) else None
        entry = _paragraph if self._is_plain else self._row
        self._write(entry(segments, edits, source))

    def close(self) -> None:
        self._sealer.write(self._packer.flush())
        self._sealer.close()
        # A full disk must show before the output takes its name.
        self._stream.flush()

    def _spellable(self, old: str, edits: Sequence[Edit]) -> Sequence[Edit]:
        """Follow the writer, which leaves off the accents that an old encoding lacks."""
        new = apply_edits(old, edits)
        written = spellable(new, self._encoding)
        return edits if new in (old, written) else [Edit(0, len(old), written)]

    def _row(
        self,
        segments: Sequence[Segment],
        edits: Sequence[Sequence[Edit]],
        record: TextRecord | None,
    ) -> RowEntry:
        pairs = list(zip(segments, edits, strict=True))
        entry = RowEntry(values=[store(field.column, field.text, own) for field, own in pairs])
        if record:
            raw = serialise(record, [apply_edits(field.text, own) for field, own in pairs])
            entry["text_so_far"] = self._text.add(record.lead, raw)
            if raw != record.raw:
                entry["spelling"] = difference(record.raw, raw)
        return entry

    def _write(self, line: Mapping[str, object]) -> None:
        text = json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n"
        self._sealer.write(self._packer.compress(text.encode("utf-8", "surrogatepass")))


def _paragraph(
    segments: Sequence[Segment], edits: Sequence[Sequence[Edit]], record: TextRecord | None
) -> RowEntry:
    """Keep a paragraph with the blank lines before it, since edits can empty or split it."""
    if not (record or segments):
        return RowEntry(values=[])
    own = edits[0] if edits else ()
    if record is None:
        lines = split_lines(apply_edits(segments[0].text, own) + "\n")
        return RowEntry(
            values=[store("text", segments[0].text, own)], lines=len(lines), is_bare=True
        )
    old, shift = record.lead + record.raw, len(record.lead)
    moved = [Edit(edit.start + shift, edit.end + shift, edit.replacement) for edit in own]
    lines = split_lines(apply_edits(old, moved))
    return RowEntry(values=[store("text", old, moved)], lines=len(lines))


@dataclass(frozen=True, slots=True)
class Vault:
    """An open vault. Only the end of ``entries`` proves that none is missing."""

    selection: Selection
    layout: Layout
    name: str | None
    files: int
    entries: Iterator[RowEntry]

    @property
    def is_plain_text(self) -> bool:
        return _is_plain_text(self.layout)


@contextmanager
def open_vault(path: Place, key: Key) -> Iterator[Vault]:
    """Open the vault at ``path``. A wrong key or any damage raises `FairveilError`."""
    with open_input(path) as source, gzip.GzipFile(fileobj=Unsealer(source.stream, key)) as lines:
        parsed = (json.loads(line.decode("utf-8", "surrogatepass")) for line in lines)
        heading = next(parsed)
        options = {name: _tuples(value) for name, value in heading["selection"].items()}
        selection = replace(Selection(**options), every_value=True)
        yield Vault(selection, heading["layout"], heading["name"], heading.get("files", 1), parsed)


def _is_plain_text(layout: Layout) -> bool:
    return layout.get("format") == "text"


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
