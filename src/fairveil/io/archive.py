"""Read and write zip archives, such as Office files, and the XML in them."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import IO, Any, Self, cast
from urllib.parse import unquote

from lxml import etree

from fairveil.errors import FairveilError
from fairveil.io.storage.inputs import Input
from fairveil.limits import MEMBERS, RECORD_SIZE, check_unpacked_size, record_too_large

Element = etree._Element

# Far more than a row of 16,384 cells needs.
MOST_ELEMENTS = 2_000_000
# Real sheets have fewer than 2.
ELEMENTS_PER_BYTE = 20
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, LookupError, ValueError)
_SAFE_XML: dict[str, Any] = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}


class Archive:
    """The parts of ``source``, which should be ``kind``. Any fault raises `FairveilError`."""

    def __init__(self, source: Input, kind: str) -> None:
        self.name = source.name
        # An encrypted Office file begins like an old one.
        if source.head.startswith(b"\xd0\xcf\x11\xe0"):
            raise self.error(
                f"is encrypted or an old .xls, .doc or .ppt: save it as {kind} without a password"
            )
        if not source.head.startswith(b"PK"):
            raise self.error(f"is not {kind}: save it as one, or give its format with --format")
        file = source.random_access()
        self.stored = file.seek(0, io.SEEK_END)
        try:
            self._zip = zipfile.ZipFile(file)
        except _DAMAGE:
            raise self.damaged() from None
        self.members = members = [
            each for each in self._zip.infolist() if each.filename[-1:] != "/"
        ]
        if len(members) > MEMBERS:
            raise self.error(f"has more than the limit of {MEMBERS:,} members: unpack it")
        if any(member.flag_bits & 1 for member in members):
            raise self.error("is encrypted: remove its password")
        # Other methods unpack in memory, before the stated size can stop them.
        if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
            raise self.error("is not compressed by Deflate: unpack it, or zip it in the usual way")
        check_unpacked_size(size := sum(m.file_size for m in members), self.stored, self.name)
        if source.budget:
            # Even an empty member takes time to open.
            source.budget.spend(size + (len(members) << 14), self.name)
        self.parts = {_part_name(member.filename): member for member in members}
        self._elements = 0
        self.position = 0
        """How many bytes of the part that was read last have been read."""

    def error(self, fault: str) -> FairveilError:
        return FairveilError(f"The input, {self.name}, {fault}.")

    def damaged(self, fault: str = "is damaged or cut short") -> FairveilError:
        return self.error(f"{fault}: open it in its own program and save it again")

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """Return by ID the kind, such as "worksheet", and the name of each part linked to."""
        path, links = links_part(part), {}
        for link in self.elements(path, ["Relationship"]) if path in self.parts else ():
            target = posixpath.join(
                "/", posixpath.dirname(part), _part_name(link.get("Target", ""))
            )
            kind = link.get("Type", "").rpartition("/")[2]
            links[link.get("Id", "")] = kind, posixpath.normpath(target).lstrip("/")
        return links

    def read(self, member: str | zipfile.ZipInfo) -> bytes:
        with suppress(*_DAMAGE):
            return self._zip.read(self.parts[member] if isinstance(member, str) else member)
        raise self.damaged()

    def tree(self, part: str) -> Element:
        """Return the root of a whole part. All such parts count towards one limit."""
        data = self.read(part)
        self._elements += data.count(b"<") - data.count(b"</")
        if self._elements > MOST_ELEMENTS or len(data) > RECORD_SIZE:
            raise self.error(
                f"is past the limit of {MOST_ELEMENTS:,} XML elements, or of {RECORD_SIZE:,} bytes "
                "in one part: split it"
            )
        with suppress(etree.LxmlError):
            root: Element = etree.fromstring(data, etree.XMLParser(**_SAFE_XML))
            if not root.getroottree().docinfo.doctype:
                return root
        raise self.damaged("is damaged, cut short or nested too deeply")

    def elements(self, part: str, names: Collection[str]) -> Iterator[Element]:
        """Yield the elements with these names, in any namespace, and keep no others in memory."""
        parser = etree.XMLPullParser(tag=[f"{{*}}{name}" for name in names], **_SAFE_XML)
        position = seen = held_bytes = held = 0
        # The parser's and the archive's errors may quote the data, so they are not chained.
        try:
            with self._zip.open(member := self.parts[part]) as stream:
                while piece := stream.read(1 << 16):
                    count = piece.count(b"<") - piece.count(b"</")
                    position, held_bytes = position + len(piece), held_bytes + len(piece)
                    seen, held = seen + count, held + count
                    self._refuse_dense(seen * member.file_size // position, member)
                    if held > MOST_ELEMENTS or held_bytes > RECORD_SIZE:
                        raise record_too_large(f"A row or a part of {self.name}")
                    parser.feed(piece)
                    for _, element in parser.read_events():
                        self.position, held_bytes, held = position, 0, 0
                        yield element
                        for each in (element, *element.iterancestors()):
                            while (previous := each.getprevious()) is not None:
                                remove(previous)
                # The entities that it may declare were not expanded.
                if not parser.close().getroottree().docinfo.doctype:
                    return
        except FairveilError:
            raise
        except (*_DAMAGE, etree.LxmlError):
            pass
        raise self.damaged("is damaged, cut short or nested too deeply")

    def _refuse_dense(self, expected: int, member: zipfile.ZipInfo) -> None:
        """A bomb of tiny elements stays under the limit on bytes, yet takes an hour to parse."""
        if expected > max(MOST_ELEMENTS, ELEMENTS_PER_BYTE * member.compress_size):
            raise self.error(
                f"decompresses past the limit of {ELEMENTS_PER_BYTE} XML elements for each of its "
                "bytes: if you trust it, save it as CSV or text"
            )


class ArchiveWriter:
    """Writes no time of day, and never seeks, so that a file and a pipe get the same bytes."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream: IO[bytes] | None = stream
        self._zip = zipfile.ZipFile(cast(IO[bytes], self), "w")
        self._member: IO[bytes] = io.BytesIO()

    def begin(self, name: str) -> IO[bytes]:
        """End the last member, and return the stream of a new one."""
        self._member.close()
        member = zipfile.ZipInfo(name)
        member.compress_type, member.create_system = zipfile.ZIP_DEFLATED, 0
        self._member = self._zip.open(member, "w")
        return self._member

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        # Without its directory, half an archive cannot be taken for a whole one.
        self._stream = None if failure else self._stream
        with suppress(*[RuntimeError] if failure else ()):
            self._member.close()
            self._zip.close()

    def write(self, data: bytes) -> int:
        """Take the bytes of `zipfile`."""
        return self._stream.write(data) if self._stream else len(data)

    def flush(self) -> None:
        """Whoever opened the stream flushes it."""


def links_part(part: str) -> str:
    """Return the name of the part that lists what ``part`` links to."""
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _part_name(path: str) -> str:
    return unquote(path).replace("\\", "/").lower()


def name_of_tag(element: Element) -> str:
    """Return the name without its namespace, which differs between Office's two standards."""
    return str(element.tag).rpartition("}")[2]


def remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def is_true(attribute: str | None) -> bool:
    """Read one of XML's booleans."""
    return attribute in ("1", "true")
