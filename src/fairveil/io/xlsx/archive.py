"""Open a workbook's zip archive, and stream the XML in it."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import IO
from xml.etree.ElementTree import Element, ParseError, iterparse

from defusedxml.ElementTree import iterparse as defused_iterparse

from fairveil.errors import FairveilError
from fairveil.io.storage.inputs import Input
from fairveil.limits import RECORD_SIZE, check_nesting, check_unpacked_size, record_too_large

# Far more than a row of 16,384 cells needs.
MOST_ELEMENTS = 500_000
# Real sheets have fewer than 2.
ELEMENTS_PER_BYTE = 20
_HARMLESS_ELEMENTS = 2_000_000
_ELEMENTS_BETWEEN_CHECKS = 20_000
_LARGEST_PIECE = 1 << 20
# An encrypted workbook begins like an old one.
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, LookupError)


class Archive:
    """The parts of a workbook. Whatever is wrong with them raises `FairveilError`."""

    def __init__(self, source: Input) -> None:
        self.name = source.name
        self._where = f"A row or a string of {self.name}"
        if source.head.startswith(_OLD_OFFICE):
            raise FairveilError(
                f"The input, {self.name}, is encrypted or an old .xls file: "
                "save it as .xlsx without a password."
            )
        if not source.head.startswith(b"PK"):
            raise FairveilError(
                f"The input, {self.name}, is not an .xlsx workbook: save it as one, or give its "
                "true format with --format."
            )
        file = source.random_access()
        stored = file.seek(0, io.SEEK_END)
        self._zip = self._opened(file)
        members = self._zip.infolist()
        if any(member.flag_bits & 1 for member in members):
            raise FairveilError(f"The input, {self.name}, is encrypted: remove its password.")
        # Other methods unpack in memory, before the stated size can stop them.
        if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
            raise self.damaged()
        self.stored = stored
        check_unpacked_size(sum(member.file_size for member in members), stored, self.name)
        self.parts = {
            member.filename.replace("\\", "/").lower(): member
            for member in members
            if not member.is_dir()
        }
        self.position = 0
        """How many bytes of the part that was read last have been read."""

    def damaged(self, fault: str = "is damaged or cut short") -> FairveilError:
        """Return the error for a workbook that cannot be read."""
        return FairveilError(
            f"The workbook {self.name} {fault}: open it in a spreadsheet and save it again."
        )

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """Return by ID the kind, such as "worksheet", and the name of each part linked to."""
        folder, name = posixpath.split(part)
        path = posixpath.join(folder, "_rels", f"{name}.rels")
        links = {}
        for link in self.elements(path, ["Relationship"]) if path in self.parts else ():
            target = posixpath.join("/", folder, link.get("Target", "").replace("\\", "/"))
            kind = link.get("Type", "").rpartition("/")[2]
            links[link.get("Id", "")] = kind, posixpath.normpath(target).lstrip("/").lower()
        return links

    def elements(self, part: str, names: Collection[str]) -> Iterator[Element]:
        """Yield the outermost elements with these names, and keep no others in memory.

        Tags lose their namespaces, which differ between Excel's two kinds of .xlsx.
        """
        # The parser's and the archive's errors may quote the data, so they are not chained.
        try:
            # Entities can only be declared before the root. From there the C parser is as safe.
            with self._zip.open(self.parts[part]) as stream:
                next(
                    defused_iterparse(
                        _LimitedStream(stream, self._where), ["start"], forbid_dtd=True
                    )
                )
            with self._zip.open(self.parts[part]) as stream:
                yield from self._parse(stream, self.parts[part], names)
                return
        except FairveilError:
            raise
        except (*_DAMAGE, ParseError, ValueError):
            pass
        raise self.damaged()

    def _parse(
        self, stream: IO[bytes], member: zipfile.ZipInfo, names: Collection[str]
    ) -> Iterator[Element]:
        limited = _LimitedStream(stream, self._where)
        ancestors: list[Element] = []
        wanted: Element | None = None
        held = seen = 0
        for event, element in iterparse(limited, ("start", "end")):
            if event == "start":
                element.tag = element.tag.rpartition("}")[2]
                ancestors.append(element)
                check_nesting(len(ancestors), self._where)
                if wanted is None and element.tag in names:
                    wanted, held = element, 0
                held += wanted is not None
                seen += 1
                if seen % _ELEMENTS_BETWEEN_CHECKS == 0:
                    self._refuse_dense(seen * member.file_size // limited.count, member)
                if held > MOST_ELEMENTS:
                    raise record_too_large(self._where)
                continue
            ancestors.pop()
            if wanted is not None and element is wanted:
                self.position = limited.released = limited.count
                yield element
                wanted = None
            if wanted is None and ancestors:
                ancestors[-1].remove(element)

    def _refuse_dense(self, expected: int, member: zipfile.ZipInfo) -> None:
        """A bomb of tiny elements stays under the limit on bytes, yet takes an hour to parse."""
        if expected > max(_HARMLESS_ELEMENTS, ELEMENTS_PER_BYTE * member.compress_size):
            raise FairveilError(
                f"The input, {self.name}, decompresses past the limit of {ELEMENTS_PER_BYTE} XML "
                "elements for each of its bytes: if you trust it, save it as CSV."
            )

    def _opened(self, file: IO[bytes]) -> zipfile.ZipFile:
        with suppress(*_DAMAGE, ValueError):
            return zipfile.ZipFile(file)
        raise self.damaged()


class _LimitedStream:
    """Refuses to give the parser more than a record's size between two wanted elements."""

    def __init__(self, stream: IO[bytes], where: str) -> None:
        self._stream = stream
        self._where = where
        self.count = self.released = 0

    def read(self, size: int = 0) -> bytes:
        # Expat reads an unfinished tag again with each piece, so pieces grow with the tag.
        data = self._stream.read(max(size, min(self.count - self.released, _LARGEST_PIECE)))
        self.count += len(data)
        if self.count - self.released > RECORD_SIZE:
            raise record_too_large(self._where)
        return data


def is_true(attribute: str | None) -> bool:
    """Read one of XML's booleans."""
    return attribute in ("1", "true")
