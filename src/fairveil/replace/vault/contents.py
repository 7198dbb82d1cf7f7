"""What is sealed in a vault: gzipped JSON Lines, with a heading, the records and an ending."""

import gzip
import json
import zlib
from base64 import b64decode, b64encode
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, BinaryIO, NotRequired, TypedDict

from fairveil.io.columns.selection import Selection
from fairveil.io.reader import TextRecord
from fairveil.io.storage.decoding import spellable, split_lines
from fairveil.io.storage.inputs import open_input
from fairveil.io.storage.paths import Place
from fairveil.keys import Key
from fairveil.replace.vault.sealing import VERSION, Sealer, Unsealer
from fairveil.replace.vault.values import StoredValue, short_digest, store
from fairveil.text.document import Document, Edits, Layout
from fairveil.text.spans import Edit, apply_edits

_GZIP, _RAW_DEFLATE = 31, -15


class VaultEntry(TypedDict):
    """One record. docs/reference/vault.md explains the keys."""

    values: list[StoredValue]
    text_so_far: NotRequired[str]
    spelling: NotRequired[str]
    lines: NotRequired[int]
    layout: NotRequired[Layout]


class RunningDigest:
    """A digest of a file's text from its start, header included."""

    def __init__(self) -> None:
        self._hash = sha256()

    def add(self, lead: str, raw: str) -> str:
        """Take in one more record, and return the digest up to its end."""
        self._hash.update(_encoded(f"{len(lead)}:{lead}{len(raw)}:{raw}"))
        return short_digest(self._hash.digest())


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
        self._stream, self._sealer = stream, Sealer(stream, key, VERSION)
        self._packer = zlib.compressobj(wbits=_GZIP)
        self._text = RunningDigest()
        self._encoding = layout.get("legacy_encoding", "utf-8")
        self._is_plain = layout.get("format") == "text"
        heading = {"selection": selection.stored(), "layout": dict(layout)}
        self._write({**heading, "name": name, "files": files})

    def add(self, record: Document, edits: Edits) -> None:
        """Take the next record, and the edits that its file's writer gets."""
        pairs = [
            (segment, self._spellable(segment.text, own))
            for segment, own in zip(record.segments, edits, strict=True)
            if segment.type != "drawn"
        ]
        if self._is_plain:
            assert isinstance(record, TextRecord)
            self._write(_paragraph(record, [edit for _, own in pairs for edit in own]))
            return
        entry = VaultEntry(values=[store(each.column, each.text, own) for each, own in pairs])
        if layout := record.layout():
            entry["layout"] = layout
        # Values alone do not tell whether a cell had quotes, or JSON wrote "é" with an escape.
        if isinstance(record, TextRecord):
            raw = record.spelled(edits, self._encoding)
            entry["text_so_far"] = self._text.add(record.lead, raw)
            if raw != record.raw:
                packer = zlib.compressobj(wbits=_RAW_DEFLATE, memLevel=5, zdict=_encoded(raw))
                packed = packer.compress(_encoded(record.raw)) + packer.flush()
                entry["spelling"] = b64encode(packed).decode()
        self._write(entry)

    def close(self, input: str, output: str, names: Mapping[str, str] | None = None) -> None:
        """End with the new ``names`` of headings and keys, and the SHA-256 of the two files."""
        if names:
            originals = {spellable(new, self._encoding): old for old, new in names.items()}
            self._write({"names": originals})
        self._write({"sha256": {"input": input, "output": output}})
        self._sealer.write(self._packer.flush())
        self._sealer.close()
        # A full disk must show before the output takes its name.
        self._stream.flush()

    def _spellable(self, old: str, edits: Sequence[Edit]) -> Sequence[Edit]:
        """Follow the writer, which leaves off the accents that an old encoding lacks."""
        new = apply_edits(old, edits)
        written = spellable(new, self._encoding)
        return edits if new in (old, written) else [Edit(0, len(old), written)]

    def _write(self, line: Mapping[str, object]) -> None:
        text = json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n"
        self._sealer.write(self._packer.compress(_encoded(text)))


def _paragraph(record: TextRecord, edits: Sequence[Edit]) -> VaultEntry:
    """Keep a paragraph with the blank lines before it, since edits can empty or split it."""
    old, shift = record.lead + record.raw, len(record.lead)
    moved = [Edit(edit.start + shift, edit.end + shift, edit.replacement) for edit in edits]
    lines = split_lines(apply_edits(old, moved))
    return VaultEntry(values=[store("text", old, moved)], lines=len(lines))


def original_spelling(entry: VaultEntry, raw: str) -> str:
    """Return the record that was written as ``raw``, byte for byte."""
    if "spelling" not in entry:
        return raw
    unpacker = zlib.decompressobj(wbits=_RAW_DEFLATE, zdict=_encoded(raw))
    return unpacker.decompress(b64decode(entry["spelling"])).decode("utf-8", "surrogatepass")


@dataclass(frozen=True, slots=True)
class Vault:
    """An open vault."""

    selection: Selection
    layout: Layout
    name: str | None
    files: int
    entries: Iterator[VaultEntry]
    sha256: dict[str, str]
    """Of the "input" and the "output". Format 1 has neither."""


@contextmanager
def open_vault(path: Place, key: Key) -> Iterator[Vault]:
    """Open the vault at ``path``. A wrong key or any damage raises `FairveilError`."""
    with open_input(path) as source:
        stream = source.random_access()

        def lines(*first_keys: str) -> Iterator[Any]:
            stream.seek(0)
            openings = tuple(f'{{"{first}"'.encode() for first in first_keys)
            with gzip.GzipFile(fileobj=Unsealer(stream, key)) as file:
                wanted = (line for line in file if line.startswith(openings))
                yield from (json.loads(line.decode("utf-8", "surrogatepass")) for line in wanted)

        # The names and the hashes are known last, and needed first.
        heading = dict(ChainMap(*lines("selection", "names", "sha256")))
        options = {name: _tuples(value) for name, value in heading["selection"].items()}
        options["every_value"] = True
        selection = Selection(**options, originals=heading.get("names", {}))
        files, hashes = heading.get("files", 1), heading.get("sha256", {})
        yield Vault(selection, heading["layout"], heading["name"], files, lines("values"), hashes)


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
