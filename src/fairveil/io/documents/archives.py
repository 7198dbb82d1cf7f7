"""ZIP archives. Each member is read and written by the reader of its own format."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice
from typing import BinaryIO
from zipfile import ZipInfo

from fairveil.errors import FairveilError, UnknownColumnError
from fairveil.io.archive import Archive, ArchiveWriter
from fairveil.io.columns.annotations.linking import linked
from fairveil.io.columns.selection import Columns
from fairveil.io.compound import LARGEST_DOCUMENT, Member, inner_input
from fairveil.io.listing import is_readable, output_paths
from fairveil.io.storage.inputs import Input
from fairveil.limits import UNPACKED_RATIO, UNPACKED_SIZE, BombError, Budget
from fairveil.text.document import Document, Edits, Layout, Reader, Writer

# A document that is stored as an archive needs a reader that knows its markup.
_DOCUMENTS = frozenset(["[content_types].xml", "mimetype", "content.xml"])
_LARGEST_JOINED = 1 << 18


@dataclass(slots=True)
class _MemberDocuments(Document):
    """Some documents of a member, as one. A vault keeps only their values."""

    member: Member
    own: list[Document]

    @classmethod
    def of(cls, member: Member, own: list[Document]) -> "_MemberDocuments":
        segments = [segment for document in own for segment in document.segments]
        return cls(segments, member, own, group=own[0].group if len(own) == 1 else None)

    def size(self) -> int:
        return sum(document.size() for document in self.own)

    def layout(self) -> Layout:
        return self.own[0].layout() if self.own else {}

    def as_stored(self, layout: Layout, columns: Iterable[str]) -> Document:
        return self.of(self.member, [self.own[0].as_stored(layout, ())]) if layout else self

    def fitted(self, edits: Edits) -> Edits:
        return [own for document, some in self.split(edits) for own in document.fitted(some)]

    def split(self, edits: Edits) -> Iterator[tuple[Document, Edits]]:
        remaining = iter(edits)
        return ((each, [next(remaining) for _ in each.segments]) for each in self.own)


class ZipReader(Reader):
    """Reads every member once beforehand, so that one which is faulty is left out whole."""

    formats = frozenset(["zip"])

    def __init__(self, source: Input, columns: Columns) -> None:
        self._source, self._columns = source, columns
        self._archive = archive = Archive(source, "a zip archive")
        if not _DOCUMENTS.isdisjoint(archive.parts):
            raise archive.error("is a document that we cannot read: save it as .docx or .xlsx")
        self._entries: list[tuple[ZipInfo, Layout]] = []
        self._done = 0
        budget = source.budget or Budget(max(UNPACKED_SIZE, UNPACKED_RATIO * archive.stored))
        stored = iter(columns.layout.get("members", ()))
        for entry in archive.members:
            try:
                member, documents, _ = self._open(entry, next(stored, {}), budget)
                deque(documents, maxlen=0)
                self._entries.append((entry, member.reader.layout()))
            except (BombError, UnknownColumnError):
                raise
            except FairveilError as error:
                source.left_out.append(f"{entry.filename} in {source.name}: {error}")
        if left_out := len(archive.members) - len(self._entries):
            columns.notices.append(f"Members of archives that were left out: {left_out:,}.")

    def layout(self) -> Layout:
        return {"members": [layout for _, layout in self._entries]}

    def documents(self) -> Iterator[Document]:
        for entry, layout in self._entries:
            # The first reading has shown that all of it fits its budget.
            member, documents, inner = self._open(entry, layout, Budget(1 << 62))
            # What is one document has one stand-in for each person. A large one must stream.
            is_joined = member.reader.group and entry.file_size < _LARGEST_JOINED
            # Even a table without rows gives a document, by which its writer learns of it.
            yield _MemberDocuments.of(
                member, list(documents if is_joined else islice(documents, 1))
            )
            yield from (_MemberDocuments.of(member, [document]) for document in documents)
            # Counts are added up, and other notices are given once.
            notices = self._columns.notices
            notices += [each for each in inner.notices if each[-2].isdigit() or each not in notices]
            self._source.left_out += inner.left_out
            self._done += 1

    def progress(self) -> float | None:
        return self._done / max(1, len(self._entries))

    def writer(self, stream: BinaryIO) -> Writer:
        # Windows would follow a backslash, or a drive's letter, out of the folder.
        paths = [entry.filename.replace("\\", "/").replace(":", "_") for entry, _ in self._entries]
        names = self._columns.names.written_paths(output_paths(paths))
        return _ZipWriter(iter(names), stream)

    def _open(
        self, entry: ZipInfo, layout: Layout, budget: Budget
    ) -> tuple[Member, Iterator[Document], Input]:
        if entry.file_size > LARGEST_DOCUMENT:
            raise FairveilError(f"It is past the limit of {LARGEST_DOCUMENT:,} bytes: unpack it.")
        source = inner_input(self._source, entry.filename, self._archive.read(entry), budget)
        source.legacy_encoding = layout.get("legacy_encoding")
        if not is_readable(source.name, lambda: source.head):
            raise FairveilError("It is not text or a known format.")
        selection = replace(self._columns.selection, is_one_of_many=True)
        columns = Columns(selection, layout, source.notices)
        columns.names = self._columns.names
        member = Member(source, columns, layout.get("format"))
        is_guarded = member.reader.has_formula_guard
        return (
            member,
            linked(member.reader.documents(), columns, has_formula_guard=is_guarded),
            source,
        )


class _ZipWriter:
    def __init__(self, names: Iterator[str], stream: BinaryIO) -> None:
        self._names, self._archive, self._stack = names, ArchiveWriter(stream), ExitStack()
        self._member: Member | None = None

    def write(self, document: Document, edits: Edits) -> None:
        assert isinstance(document, _MemberDocuments)
        if document.member is not self._member:
            self._stack.close()
            self._member, stream = document.member, self._archive.begin(next(self._names))
            self._writer = self._stack.enter_context(document.member.writing(stream))
        for own, some in document.split(edits):
            self._writer.write(own, some)

    def close(self, *, complete: bool) -> None:
        if complete:
            self._stack.close()
        else:
            self._stack.__exit__(RuntimeError, RuntimeError(), None)
        self._archive.close(complete=complete)
